from django.urls import URLPattern, URLResolver, include, path

from visual.views import campaigns, checking, diagnosis, finding, heatmaps, maps, parts, questions, report

app_name = "visual"

of_heatmaps = [
    path("", heatmaps.gallery, name="heatmaps"),
    path("figure/", heatmaps.figure, name="figure"),
    path("<int:pk>/<slug:style>.jpg", heatmaps.picture, name="heatmap"),
    path("parts/", parts.overview, name="parts"),
    path("parts/signs/<int:pk>/", parts.sign, name="sign-parts"),
    path("parts/glyphs/<int:pk>/", parts.glyph, name="glyph-parts"),
    path("parts/variants/<int:pk>/", parts.variant, name="variant-parts"),
    path("find/", finding.search, name="find"),
    path("find/<int:pk>/", finding.found, name="found"),
    path("find/<int:pk>/<slug:layer>.jpg", finding.picture, name="found-picture"),
    path("check/", checking.check, name="check"),
]
of_a_campaign = [
    path("rating-questions/", questions.questions, name="questions"),
    path("rating-questions/write/", questions.choose_item, name="choose-item"),
    path("rating-questions/<int:item>/", questions.question, name="question"),
    path("report/", report.report, name="report"),
    path("report/<str:name>", report.download, name="report-file"),
]
of_a_diagnosis = [
    path("", diagnosis.questions, name="diagnosis"),
    path("start/", diagnosis.diagnose, name="diagnose"),
    path("remedy/", diagnosis.remedy, name="remedy"),
    path("samples/", diagnosis.samples, name="inspections"),
    path("samples/<int:inspection>/", diagnosis.sample, name="inspection"),
    path("samples/<int:inspection>/correct/", diagnosis.correct, name="correct"),
]
of_a_project: list[URLPattern | URLResolver] = [
    path("heatmaps/", include(of_heatmaps)),
    path("runs/text/<int:pk>/diagnosis/", include(of_a_diagnosis)),
    path("maps/", maps.maps, name="maps"),
    path("maps/<int:pk>/", maps.glyph_map, name="map"),
    path("maps/<int:pk>/layout.json", maps.map_file),
    path("maps/<int:pk>/<int:sheet>.jpg", maps.map_file),
    path("rating-campaigns/", campaigns.campaigns, name="campaigns"),
    path("rating-campaigns/new/", campaigns.new_campaign, name="new-campaign"),
    path("rating-campaigns/outlook/", campaigns.outlook, name="outlook"),
    path("campaigns/<int:campaign>/", include(of_a_campaign)),
]
urlpatterns = [path("projects/<str:project>/", include(of_a_project))]
