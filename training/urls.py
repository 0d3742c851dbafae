from django.urls import include, path

from training.views import datasets, runs

app_name = "training"

of_a_project = [
    path("datasets/", datasets.datasets, name="datasets"),
    path("datasets/<int:pk>/", datasets.dataset, name="dataset"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:pk>/", runs.run, name="run"),
]
urlpatterns = [path("projects/<str:project>/", include(of_a_project))]
