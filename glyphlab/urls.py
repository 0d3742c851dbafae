from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from glyphlab.views import accounts, audit, health, jobs, members, projects

handler404 = "glyphlab.views.errors.not_found"
urlpatterns = [
    path("", projects.projects, name="projects"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:user>/<str:token>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", accounts.password, name="password"),
    *(path("", include(f"{app}.urls")) for app in settings.GLYPHLAB_APPS[1:]),
    path("projects/<str:project>/", projects.home, name="project"),
    path("projects/<str:project>/jobs/", jobs.jobs, name="jobs"),
    path("projects/<str:project>/jobs/<int:pk>/", jobs.job, name="job"),
    path("projects/<str:project>/jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
    path("projects/<str:project>/members/", members.page, name="members"),
    path("projects/<str:project>/trail/", audit.trail, name="trail"),
    path("projects/<str:project>/settings/", projects.edit, name="project-settings"),
    path("invitation/<slug:secret>/", members.invitation, name="invitation"),
    path("health/", health.health, name="health"),
    path("api/v1/", include("glyphlab.api.urls")),
    path("admin/login/", accounts.SignIn.as_view()),  # in place of the admin's own, which has no rate limit
    path("admin/", admin.site.urls),
]
