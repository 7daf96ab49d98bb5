from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "annotator.learning"

    def ready(self) -> None:
        from annotator.learning import triggers
        from annotator.workflow.signals import documents_added, gold_changed

        documents_added.connect(triggers.on_documents_added)
        gold_changed.connect(triggers.on_gold_changed)
