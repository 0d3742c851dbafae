"""The models that a recipe can name, and what is known of each without building it. Free of torch."""

from dataclasses import dataclass
from typing import Literal

Family = Literal["residual", "descriptor", "lenet", "sketch", "vgg", "resnet", "efficientnet", "vit", "cvt"]
# Mean and deviation of each channel, on a scale to 1, in the images that the published weights learnt from.
Statistics = tuple[tuple[float, ...], tuple[float, ...]]

_IMAGENET: Statistics = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_HALVES: Statistics = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
_LARGEST_SIZE = 512


@dataclass(frozen=True)
class Architecture:
    title: str
    family: Family
    cost: float  # billions of multiplications for an image of 224 px, weighted by how well hardware runs them
    smallest: int  # the least edge in pixels that leaves a heatmap of 7 × 7 cells
    step: int = 1  # the edge is a multiple of this
    repository: str = ""  # of its published weights, on the Hugging Face hub
    statistics: Statistics = _IMAGENET
    members: int = 1  # networks that learn side by side and vote

    @property
    def has_network(self) -> bool:
        return self.family != "descriptor"

    @property
    def sizes(self) -> range:
        return range(self.smallest, (_LARGEST_SIZE if self.has_network else self.smallest) + 1, self.step)

    def refuse_size(self, size: int | None) -> str:
        allowed = f"{self.smallest} to {self.sizes[-1]}" if len(self.sizes) > 1 else f"only {self.smallest}"
        steps = f", in steps of {self.step}" if self.step > 1 else ""
        return f"{self.title} cannot take images of {size} px. It takes {allowed}{steps}."


ARCHITECTURES = {
    "residual": Architecture("Small residual net", "residual", 1.4, 32, 8),
    "residual-committee": Architecture("Committee of three residual nets", "residual", 1.4, 32, 8, members=3),
    "residual-committee-6": Architecture("Committee of six residual nets", "residual", 1.4, 32, 8, members=6),
    "hoosc": Architecture("HOOSC", "descriptor", 9.0, 224),
    "hog": Architecture("HOG", "descriptor", 0.7, 224),
    "lenet": Architecture("LeNet", "lenet", 0.9, 40, 4),
    "sketch-a-net": Architecture("Sketch-a-Net", "sketch", 1.2, 129),
    "sketch-a-net-small": Architecture("Sketch-a-Net, small", "sketch", 0.3, 67),
    "vgg-16": Architecture("VGG-16", "vgg", 11.0, 32, 16, "timm/vgg16.tv_in1k"),
    "vgg-19": Architecture("VGG-19", "vgg", 14.0, 32, 16, "timm/vgg19.tv_in1k"),
    "resnet-18": Architecture("ResNet-18", "resnet", 2.6, 32, 16, "timm/resnet18.a1_in1k"),
    "resnet-50": Architecture("ResNet-50", "resnet", 7.0, 32, 16, "timm/resnet50.a1_in1k"),
    "resnet-101": Architecture("ResNet-101", "resnet", 12.0, 32, 16, "timm/resnet101.a1h_in1k"),
    "efficientnet-b0": Architecture("EfficientNet-B0", "efficientnet", 4.0, 32, 16, "timm/efficientnet_b0.ra_in1k"),
    "efficientnet-b1": Architecture("EfficientNet-B1", "efficientnet", 5.5, 32, 16, "timm/efficientnet_b1.ft_in1k"),
    "efficientnet-b2": Architecture("EfficientNet-B2", "efficientnet", 6.0, 32, 16, "timm/efficientnet_b2.ra_in1k"),
    "efficientnet-b3": Architecture("EfficientNet-B3", "efficientnet", 8.0, 32, 16, "timm/efficientnet_b3.ra2_in1k"),
    "vit-s": Architecture("ViT-S", "vit", 6.0, 112, 16, "timm/vit_small_patch16_224.augreg_in21k_ft_in1k", _HALVES),
    "vit-b": Architecture("ViT-B", "vit", 20.0, 112, 16, "timm/vit_base_patch16_224.augreg_in21k_ft_in1k", _HALVES),
    "deit-s": Architecture("DeiT-S", "vit", 6.0, 112, 16, "timm/deit_small_patch16_224.fb_in1k"),
    "deit-b": Architecture("DeiT-B", "vit", 20.0, 112, 16, "timm/deit_base_patch16_224.fb_in1k"),
    "cvt-13": Architecture("CvT-13", "cvt", 9.0, 112, 16, "microsoft/cvt-13"),
    "cvt-21": Architecture("CvT-21", "cvt", 14.0, 112, 16, "microsoft/cvt-21"),
}
