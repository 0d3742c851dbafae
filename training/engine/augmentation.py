"""Redrawing a whole batch at once, on the device that holds it."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.engine.recipes import Recipe

_ELASTIC_KNOTS = 4
_RETOUCHED_ALIKE = 4  # images that share a draw of RandAugment, which would be slow one by one


def zoom(images: Tensor, factor: float) -> Tensor:
    """Magnify every image about its centre."""
    affine = torch.eye(2, 3, device=images.device).div(factor).expand(len(images), 2, 3)
    return _resample(images, functional.affine_grid(affine, list(images.shape), align_corners=False))


def retouch(squares: Tensor, recipe: Recipe) -> Tensor:
    """RandAugment and noise, on uint8 n × size × size × 3. They come before standardising, as they alter levels."""
    if recipe.rand_augment:
        from torchvision.transforms import v2  # slow to import, and the default recipe does without

        change = v2.RandAugment(magnitude=recipe.rand_augment, interpolation=v2.InterpolationMode.BILINEAR, fill=128)
        groups = squares.permute(0, 3, 1, 2).split(_RETOUCHED_ALIKE)
        squares = torch.cat([change(group) for group in groups]).permute(0, 2, 3, 1)
    return squares + 255 * recipe.noise * torch.randn(squares.shape, device=squares.device) if recipe.noise else squares


def mix(images: Tensor, labels: Tensor, sign_count: int, recipe: Recipe) -> tuple[Tensor, Tensor]:
    """MixUp or CutMix, after which each label is a share for every sign."""
    if not (recipe.mixup or recipe.cutmix):
        return images, labels
    from torchvision.transforms import v2

    ways = [(v2.MixUp, recipe.mixup), (v2.CutMix, recipe.cutmix)]
    return v2.RandomChoice([way(alpha=alpha, num_classes=sign_count) for way, alpha in ways if alpha])(images, labels)


def augment(images: Tensor, recipe: Recipe) -> Tensor:
    """Blur some images; then turn, zoom, shear, shift, crop, mirror and bend each differently, in one resampling."""
    count, _, size, _ = images.shape
    if recipe.blur:  # a committee's batch is its members' batches end to end
        images = torch.cat([_blur(own, recipe.blur) for own in images.chunk(recipe.architecture.members)])

    def within(bound: float, *shape: int) -> Tensor:
        return torch.empty(count, *shape, device=images.device).uniform_(-bound, bound)

    angle = within(math.radians(recipe.rotation))
    cos, sin = angle.cos(), angle.sin()
    linear = torch.stack([cos, -sin, sin, cos], dim=1).view(count, 2, 2) + within(recipe.shear, 2, 2)
    linear = linear / (1 + within(recipe.zoom, 1, 1))
    # Sampling coordinates run from −1 to 1, so a share of the edge counts double.
    offset = within(2 * recipe.shift, 2, 1)
    if recipe.crop:
        kept = (1 - within(recipe.crop, 1, 1).abs()).sqrt()
        linear, offset = linear * kept, offset + within(1, 2, 1) * (1 - kept)
    if recipe.flip:
        linear[:, :, :1] *= torch.where(within(1, 1, 1).abs() < recipe.flip, -1, 1)
    affine = torch.cat([linear, offset], dim=2)

    # Warp a few knots and interpolate between them: exact for the affine part, smooth for the bending.
    steps = torch.linspace(1 / size - 1, 1 - 1 / size, _ELASTIC_KNOTS, device=images.device)
    x, y = torch.meshgrid(steps, steps, indexing="xy")
    knots = torch.einsum("nij,jyx->niyx", affine, torch.stack([x, y, torch.ones_like(x)]))
    knots = knots + within(2 * recipe.elastic, 2, _ELASTIC_KNOTS, _ELASTIC_KNOTS)
    grid = functional.interpolate(knots, size, mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
    return _resample(images, grid)


def _blur(images: Tensor, share: float) -> Tensor:
    """Batches come shuffled, so their first images are a random choice."""
    if not (blurred := round(share * len(images))):
        return images
    size = images.shape[-1]
    coarse = functional.adaptive_avg_pool2d(images[:blurred], int(torch.randint(size // 4, size // 2 + 1, ())))
    return torch.cat([functional.interpolate(coarse, size, mode="bilinear"), images[blurred:]])


def _resample(images: Tensor, grid: Tensor) -> Tensor:
    warped = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    return warped.contiguous(memory_format=torch.channels_last)
