from dataclasses import replace

import pytest
import torch

from training.engine.augmentation import augment
from training.engine.recipes import Recipe

STILL = Recipe(rotation=0, shift=0, zoom=0, shear=0, elastic=0, blur=0)


def test_without_bounds_nothing_moves_or_flips():
    torch.manual_seed(0)
    images = torch.rand(4, 3, 32, 32)
    assert torch.allclose(augment(images, STILL), images, atol=1e-4)


def test_a_shift_is_a_share_of_the_edge_and_differs_between_images():
    torch.manual_seed(0)
    images = torch.zeros(200, 1, 41, 41)
    images[:, :, 20, 20] = 1
    columns = augment(images, replace(STILL, shift=0.25)).sum(dim=(1, 2)).argmax(dim=1)
    assert (columns.min(), columns.max()) == (10, 30)


@pytest.mark.parametrize(("model", "members"), [("residual", 1), ("residual-committee", 3)])
def test_the_stated_share_of_each_members_images_is_blurred(model, members):
    torch.manual_seed(0)
    images = torch.randn(8 * members, 3, 32, 32)
    contrast = augment(images, replace(STILL, model=model, blur=0.25)).std(dim=(1, 2, 3))
    assert (contrast < 0.5).view(members, 8).sum(dim=1).tolist() == [2] * members
