from django.urls import include, path

from visual.views import heatmaps, rating

app_name = "visual"

of_a_project = [
    path("heatmaps/", heatmaps.gallery, name="heatmaps"),
    path("heatmaps/<int:pk>.jpg", heatmaps.picture, name="heatmap"),
    path("rating-campaigns/", rating.campaigns, name="campaigns"),
    path("rating-campaigns/new/", rating.new_campaign, name="new-campaign"),
    path("campaigns/<int:campaign>/rating-questions/", rating.questions, name="questions"),
    path("campaigns/<int:campaign>/report/", rating.report, name="report"),
]
urlpatterns = [path("projects/<str:project>/", include(of_a_project))]
