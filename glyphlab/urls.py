from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from glyphlab.views import accounts, jobs, members, projects

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("sign-in/", LoginView.as_view(template_name="glyphlab/sign_in.html"), name="sign-in"),
    path("sign-in/<int:user>/<str:token>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", accounts.password, name="password"),
    *(path("", include(f"{app}.urls")) for app in settings.GLYPHLAB_APPS[1:]),
    path("projects/<str:project>/", projects.home, name="project"),
    path("projects/<str:project>/jobs/", jobs.jobs, name="jobs"),
    path("projects/<str:project>/jobs/<int:pk>/", jobs.job, name="job"),
    path("projects/<str:project>/jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
    path("projects/<str:project>/members/", members.page, name="members"),
    path("invitation/<slug:secret>/", members.invitation, name="invitation"),
    path("api/v1/", include("glyphlab.api.urls")),
    path("admin/", admin.site.urls),
]
