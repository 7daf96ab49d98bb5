from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "annotator.reports"

    def ready(self) -> None:
        from annotator.workflow.signals import documents_added

        documents_added.connect(_on_documents_added)


def _on_documents_added(project_id: int, **_signal: object) -> None:
    from annotator.reports.tasks import queue_what_is_due  # which loads NumPy

    queue_what_is_due(project_id)
