from django.urls import URLPattern, URLResolver, include, path

from annotation.views import analysis, campaigns, material, questions, review, uploads

app_name = "annotation"

of_a_campaign = [
    path("questions/", questions.questions, name="questions"),
    path("questions/draw/", questions.choose_item, name="choose-item"),
    path("questions/draw/<int:item>/", questions.draw, name="draw-question"),
    path("questions/<int:item>/", questions.edit, name="question"),
    path("review/", review.queue, name="review"),
    path("review/<int:item>/", review.one, name="review-item"),
    path("analysis/", analysis.analysis, name="analysis"),
    path("analysis/<slug:key>.csv", analysis.table, name="analysis-table"),
]
of_a_project: list[URLPattern | URLResolver] = [
    path("import/", uploads.upload, name="import"),
    path("import/<int:pk>/", uploads.decide, name="decide-import"),
    path("export/", uploads.export, name="export"),
    path("export/<int:pk>.zip", uploads.download, name="download"),
    path("pages/", material.pages, name="pages"),
    path("pages/<int:pk>/", material.page, name="page"),
    path("pages/<int:pk>/image/", material.page_image, name="page-image"),
    path("pages/<int:pk>/thumbnail/", material.page_image, {"small": True}, name="thumbnail"),
    path("pages/<int:pk>/<int:left>,<int:top>,<int:width>,<int:height>.jpg", material.page_crop, name="crop"),
    path("signs/", material.signs, name="signs"),
    path("signs/<int:pk>/", material.sign, name="sign"),
    path("variants/<int:pk>.jpg", material.variant_image, name="variant"),
    path("glyphs/<int:pk>/", material.glyph, name="glyph"),
    path("outline-campaigns/", campaigns.campaigns, name="campaigns"),
    path("outline-campaigns/new/", campaigns.new_campaign, name="new-campaign"),
    path("campaigns/<int:campaign>/", include(of_a_campaign)),
]
urlpatterns = [path("projects/<str:project>/", include(of_a_project))]
