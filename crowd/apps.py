from django.apps import AppConfig


class CrowdConfig(AppConfig):
    name = "crowd"

    def ready(self) -> None:
        from crowd.alerts import email_new_alerts
        from crowd.expiry import expire_everywhere
        from glyphlab.jobs.sweeping import chores

        chores.extend([expire_everywhere, email_new_alerts])
