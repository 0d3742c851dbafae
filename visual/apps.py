from django.apps import AppConfig


class VisualConfig(AppConfig):
    name = "visual"

    def ready(self) -> None:
        from crowd.kinds import register_kind
        from visual import stages
        from visual.rating.kind import RatingTask

        register_kind(RatingTask())
        stages.register()
