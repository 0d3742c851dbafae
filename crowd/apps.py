from django.apps import AppConfig


class CrowdConfig(AppConfig):
    name = "crowd"

    def ready(self) -> None:
        from crowd import catching_up
        from crowd.alerts import email_new_alerts
        from crowd.deleting import campaigns_lost_with
        from crowd.expiry import expire_everywhere
        from glyphlab.audit.naming import hundredths
        from glyphlab.deleting import losses
        from glyphlab.jobs.sweeping import chores
        from glyphlab.models import Job

        Job.MUST_FINISH.add(catching_up.FUNCTION)
        chores.extend([expire_everywhere, email_new_alerts])
        losses.append(campaigns_lost_with)
        hundredths.update({"pay", "budget", "committed", "earned", "owed"})
