from django.urls import include, path

from crowd.views import answers, campaigns, participants, preview, study

app_name = "crowd"

for_participants = [
    path("answers/<int:lease>/", answers.answer, name="answer"),
    path("sheet/", answers.sheet, name="sheet"),
    path("", study.study, name="study"),
    path("leave/", study.leave, name="leave"),
    path("come-back/", study.come_back, name="come-back"),
    path("message/", study.message, name="message"),
]
for_researchers = [
    path("", campaigns.overview, name="campaign"),
    path("act/", campaigns.act, name="act"),
    path("settings/", campaigns.edit, name="settings"),
    path("judgments.csv", campaigns.judgments, name="judgments"),
    path("withdraw/<int:item>/", campaigns.withdraw, name="withdraw"),
    path("preview/", preview.page, name="preview"),
    path("preview/sheet/", preview.sheet),
    path("preview/answers/<int:item>/", preview.answer),
    path("participants/", participants.participants, name="participants"),
    path("participants/<int:pk>/", participants.participant, name="participant"),
    path("participants/<int:pk>/export/", participants.export, name="export-participant"),
    path("participants/bonuses/", participants.make_bonus_file, name="make-bonus-file"),
    path("participants/bonuses/<int:number>/", participants.bonus_file, name="bonus-file"),
]
urlpatterns = [
    path("study/<slug:token>/", include(for_participants)),
    path("projects/<str:project>/campaigns/<int:campaign>/", include(for_researchers)),
]
