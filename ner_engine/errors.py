"""The one error that the engine raises for bad input."""


class InputError(ValueError):
    """`cause` says what was found and what to do; `code` is stable, for programs."""

    def __init__(self, code: str, cause: str, file: str = "", line: int | None = None) -> None:
        super().__init__(code, cause, file, line)  # all four, so it pickles between processes
        self.code, self.cause, self.file, self.line = code, cause, file, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.cause}" if place else self.cause
