from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation import stages
        from annotation.collecting.kind import CollectingTask
        from annotation.outlining.kind import OutlineTask
        from crowd.kinds import register_kind

        register_kind(OutlineTask())
        register_kind(CollectingTask())
        stages.register()
