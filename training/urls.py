from django.urls import URLPattern, URLResolver, include, path

from training.views import datasets, enhancing, findings, grids, launching, predictions, runs, text_datasets, text_runs

app_name = "training"

of_a_dataset = [
    path("", datasets.dataset, name="dataset"),
    path("samples/", datasets.samples, name="samples"),
    path("samples/<int:index>.jpg", datasets.sample, name="sample"),
    path("recipe/", launching.recipe, name="recipe"),
    path("grid/", grids.new_grid, name="new-grid"),
]
of_a_run = [
    path("", runs.run, name="run"),
    path("resume/", runs.resume, name="resume"),
    path("model.safetensors", runs.model_file, name="model"),
    path("recipe.toml", runs.recipe_file, name="recipe-file"),
    path("signs/", findings.signs, name="signs"),
    path("confusions/", findings.confusions, name="confusions"),
    path("confusions/<int:true>/<int:guess>/", findings.cell, name="cell"),
    path("compare/", findings.compare, name="compare"),
    path("doubts/", predictions.doubts, name="doubts"),
    path("predict/", predictions.predict, name="predict"),
    path("predict/<int:job>/<int:index>.png", predictions.uploaded_image, name="uploaded-image"),
    path("predict/project/", predictions.predict_project, name="predict-project"),
    path("predictions.csv", predictions.table, name="predictions"),
]
of_a_text_dataset = [
    path("", text_datasets.dataset, name="text-dataset"),
    path("samples/<int:sample>.jpg", text_datasets.sample, name="text-sample"),
    path("recipe/", text_datasets.recipe, name="text-recipe"),
]
of_a_text_run = [
    path("", text_runs.run, name="text-run"),
    path("use/", text_runs.use, name="use-text-run"),
    path("use/project/", text_runs.transcribe_project, name="transcribe-project"),
    path("use/<int:job>.zip", text_runs.transcriptions, name="transcriptions"),
]
of_a_project: list[URLPattern | URLResolver] = [
    path("datasets/", datasets.datasets, name="datasets"),
    path("datasets/<int:pk>/", include(of_a_dataset)),
    path("datasets/text/", text_datasets.freeze, name="freeze-text"),
    path("datasets/text/<int:pk>/", include(of_a_text_dataset)),
    path("runs/text/<int:pk>/", include(of_a_text_run)),
    path("datasets/enhance/", enhancing.preview, name="enhance"),
    path("datasets/enhance/image.png", enhancing.image, name="enhanced-image"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:pk>/", include(of_a_run)),
    path("runs/grids/<int:pk>/", grids.grid, name="grid"),
    path("runs/grids/<int:pk>/table.csv", grids.table, name="grid-table"),
    path("runs/grids/<int:pk>/cancel/", grids.cancel, name="cancel-grid"),
]
urlpatterns = [path("projects/<str:project>/", include(of_a_project))]
