"""The experiments by name. Light, so that `--help` can list them."""

from typing import Final

# Each is the function of that name, from a `Setup` to a `Report`, in the module given.
EXPERIMENTS: Final = {
    "classes": "nezda",
    "ablation": "nezda",
    "curve": "nezda",
    "schemes": "nezda",
    "groups": "nezda",
    "ways": "benajiba",
    "baselines": "benajiba",
}
