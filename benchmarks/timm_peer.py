"""The training peer: what a careful engineer writes with timm in an afternoon. Prints one JSON line.

A pretrained ResNet-18 at 64 px with all layers tuned, images cached in memory, bfloat16, channels-last and
one-cycle AdamW. FOLDER holds train/SIGN/* and test/SIGN/*.
"""

import argparse
import json
from pathlib import Path

import timm
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms import v2

SIZE = 64


class Glyphs(Dataset):
    def __init__(self, folder: Path, signs: list[str], *augment: v2.Transform) -> None:
        paths = sorted(folder.glob("*/*"))
        self.images = [Image.open(path).convert("RGB").resize((SIZE, SIZE), Image.Resampling.BICUBIC) for path in paths]
        self.labels = [signs.index(path.parent.name) for path in paths]
        normalise = v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
        self.transform = v2.Compose([*augment, v2.ToImage(), v2.ToDtype(torch.float32, scale=True), normalise])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self.transform(self.images[index]), self.labels[index]


def logits(model: torch.nn.Module, images: torch.Tensor) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return model(images.contiguous(memory_format=torch.channels_last)).float()


def main(folder: Path, epochs: int) -> None:
    torch.manual_seed(0)
    signs = sorted(path.name for path in (folder / "train").iterdir())
    warp = v2.RandomAffine(10, (0.08, 0.08), (0.85, 1.15), interpolation=v2.InterpolationMode.BILINEAR, fill=128)
    batches = DataLoader(Glyphs(folder / "train", signs, warp), 64, shuffle=True, drop_last=True)
    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(signs))
    model = model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=epochs * len(batches))
    for _ in range(epochs):
        for images, labels in batches:
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits(model, images), labels, label_smoothing=0.1).backward()
            optimiser.step()
            schedule.step()
    test = Glyphs(folder / "test", signs)
    with torch.no_grad():
        guesses = torch.cat([logits(model.eval(), images).argmax(1) for images, _ in DataLoader(test, 256)])
    truth = torch.tensor(test.labels)
    right = (guesses == truth).float()
    class_average = torch.stack([right[truth == sign].mean() for sign in truth.unique()]).mean()
    print(json.dumps({"top1": right.mean().item(), "class_average": class_average.item()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=12)
    main(**vars(parser.parse_args()))
