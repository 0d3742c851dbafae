"""Where a classifier looks: heatmaps and their overlays, on plain arrays and without Django."""

DEFAULT_METHOD = "grad-cam"
METHODS = {
    "grad-cam": "Grad-CAM",
    "layer-cam": "LayerCAM",
    "guided-grad-cam": "Guided Grad-CAM",
    "saliency": "Gradient saliency",
    "guided-backprop": "Guided backpropagation",
}
OF_REGIONS = {"grad-cam", "layer-cam"}  # the others are of single pixels
