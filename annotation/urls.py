from django.urls import URLPattern, URLResolver, include, path

from annotation.views import (
    analysis,
    campaigns,
    collecting,
    glyphs,
    pages,
    questions,
    review,
    signs,
    text,
    uploads,
    workbench,
)

app_name = "annotation"

of_a_campaign = [
    path("collecting/questions/", collecting.questions, name="collection-questions"),
    path("collecting/questions/<int:item>/", collecting.answer, {"as_question": True}, name="collection-question"),
    path("collecting/review/", collecting.queue, name="collection-review"),
    path("collecting/review/<int:item>/", collecting.answer, name="collection-item"),
    path("preview/guesses/<int:item>/", collecting.preview_guesses),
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
    path("pages/", pages.pages, name="pages"),
    path("pages/<int:pk>/", pages.page, name="page"),
    path("pages/<int:pk>/blocks/", workbench.workbench, {"mode": "blocks"}, name="cut-blocks"),
    path("pages/<int:pk>/glyphs/", workbench.workbench, {"mode": "glyphs"}, name="cut-glyphs"),
    path("pages/<int:pk>/text/", text.text, name="text"),
    path("pages/<int:pk>/image/", pages.page_image, name="page-image"),
    path("pages/<int:pk>/thumbnail/", pages.page_image, {"small": True}, name="thumbnail"),
    path("pages/<int:pk>/tiles/<int:level>-<int:column>-<int:row>.jpg", pages.page_tile),
    path("pages/<int:pk>/<int:left>,<int:top>,<int:width>,<int:height>.jpg", pages.page_crop, name="crop"),
    path("catalogs/", signs.catalogs, name="catalogs"),
    path("signs/", signs.signs, name="signs"),
    path("signs/<int:pk>/", signs.sign, name="sign"),
    path("variants/<int:pk>.jpg", signs.variant_image, name="variant"),
    path("glyphs/", glyphs.glyphs, name="glyphs"),
    path("glyphs/<int:pk>/", glyphs.glyph, name="glyph"),
    path("glyphs/<int:pk>/draw/", glyphs.draw, name="draw-glyph"),
    path("collection-campaigns/", collecting.campaigns, name="collections"),
    path("outline-campaigns/", campaigns.campaigns, name="campaigns"),
    path("outline-campaigns/new/", campaigns.new_campaign, name="new-campaign"),
    path("campaigns/<int:campaign>/", include(of_a_campaign)),
]
urlpatterns = [
    path("projects/<str:project>/", include(of_a_project)),
    path("glyphs/<int:pk>/", glyphs.permanent_link, name="permanent"),
    path("study/<slug:token>/guesses/<int:lease>/", collecting.guesses),
]
