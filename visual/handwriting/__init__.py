"""Why a recogniser fails: the heatmaps and the questions of Schall et al. (2018)."""
