import pytest
import torch

from training.engine.muon import Muon, orthogonalise


def test_unequal_singular_values_come_out_near_one():
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(4, 20), full_matrices=False)
    result = orthogonalise(left @ torch.diag(torch.tensor([50.0, 20, 10, 3])) @ right).float()
    assert torch.allclose(left.T @ result @ right.T, torch.eye(4), atol=0.35)


def test_a_step_goes_against_the_gradient_by_a_share_of_the_norm():
    torch.manual_seed(0)
    weight = torch.randn(8, 4, 3, 3).contiguous(memory_format=torch.channels_last)
    weight.grad = 1e-3 * torch.randn_like(weight)
    before = weight.clone()
    Muon([weight]).step(0.1)
    moved = weight - before
    assert float(moved.norm() / before.norm()) == pytest.approx(0.1, rel=0.3)
    assert torch.cosine_similarity(moved.flatten(), weight.grad.flatten(), dim=0) < -0.9
