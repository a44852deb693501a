"""The architectures of bench/models.py in PyTorch, to time cuDNN and cuBLAS on.

Their layers have the same shapes, with batch norm folded away. Their weights are their own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

CLASSES = 1000


class Conv(nn.Conv2d):
    """With the padding that keeps the size."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1):
        super().__init__(inputs, outputs, size, stride, size // 2, groups=groups)


class ConvRelu(Conv):
    """`is_fused` leaves the bias, the shortcut and the ReLU to cuDNN's or MIOpen's kernel."""

    is_fused = False

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        if not self.is_fused:
            y = super().forward(x)
            return (y if shortcut is None else y.add_(shortcut)).relu_()
        library = "miopen" if torch.version.hip else "cudnn"
        rest = (self.bias, self.stride, self.padding, self.dilation, self.groups)
        if shortcut is None:
            return getattr(torch, f"{library}_convolution_relu")(x, self.weight, *rest)
        return getattr(torch, f"{library}_convolution_add_relu")(x, self.weight, shortcut, 1, *rest)


def classifier(layers: list[nn.Module], channels: int) -> nn.Module:
    top = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, CLASSES)]
    return nn.Sequential(*layers, *top)


class Bottleneck(nn.Module):
    """Keras strides in the first convolution, where torchvision does in the second."""

    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(ConvRelu(inputs, width, 1, stride), ConvRelu(width, width, 3))
        self.last = ConvRelu(width, 4 * width, 1)
        self.shortcut = nn.Identity() if inputs == 4 * width else Conv(inputs, 4 * width, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return self.last(self.body(x), self.shortcut(x))


def resnet50() -> nn.Module:
    channels = 64
    layers = [ConvRelu(3, channels, 7, 2), nn.MaxPool2d(3, 2, 1)]
    for width, repeats, stride in [(64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)]:
        for index in range(repeats):
            layers.append(Bottleneck(channels, width, 1 if index else stride))
            channels = 4 * width
    return classifier(layers, channels)


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).add_(x)


class Gate(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x * super().forward(x)


def squeeze_and_excite(width: int, squeezed: int) -> nn.Module:
    layers = [Conv(width, squeezed, 1), nn.SiLU(inplace=True), Conv(squeezed, width, 1)]
    return Gate(nn.AdaptiveAvgPool2d(1), *layers, nn.Sigmoid())


def inverted_bottlenecks(
    stages: list[tuple[int, int, int, int, int]], activation: nn.Module, has_gates: bool
) -> nn.Module:
    """A stage is its expansion, channels, repeats, first stride and window."""
    channels, features = 32, 1280
    layers = [Conv(3, channels, 3, 2), activation]
    for expansion, outputs, repeats, stride, size in stages:
        for index in range(repeats):
            width = expansion * channels
            block = [Conv(channels, width, 1), activation] if expansion > 1 else []
            block += [Conv(width, width, size, 1 if index else stride, groups=width), activation]
            block += [squeeze_and_excite(width, channels // 4)] if has_gates else []
            layers.append((Residual if index else nn.Sequential)(*block, Conv(width, outputs, 1)))
            channels = outputs
    return classifier([*layers, Conv(channels, features, 1), activation], features)


def mobilenet_v2() -> nn.Module:
    stages = [(1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 32, 3, 2, 3), (6, 64, 4, 2, 3)]
    stages += [(6, 96, 3, 1, 3), (6, 160, 3, 2, 3), (6, 320, 1, 1, 3)]
    return inverted_bottlenecks(stages, nn.ReLU6(inplace=True), has_gates=False)


def efficientnet_b0() -> nn.Module:
    stages = [(1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 40, 2, 2, 5), (6, 80, 3, 2, 3)]
    stages += [(6, 112, 3, 1, 5), (6, 192, 4, 2, 5), (6, 320, 1, 1, 3)]
    return inverted_bottlenecks(stages, nn.SiLU(inplace=True), has_gates=True)


class Encoder(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dense = Residual(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor, visible: Tensor) -> Tensor:
        parts = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        heads = nn.functional.scaled_dot_product_attention(*parts, attn_mask=visible)
        x = self.first_norm(self.merge(heads.transpose(1, 2).flatten(2)).add_(x))
        return self.second_norm(self.dense(x))


class Bert(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = 768
        self.words = nn.Embedding(30522, width)
        self.positions = nn.Parameter(torch.randn(1, 512, width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(Encoder(width, heads=12) for _ in range(12))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.norm(self.words(ids) + self.positions[:, : ids.shape[1]])
        visible = mask[:, None, None].float().log()
        for layer in self.layers:
            x = layer(x, visible)
        return x


class Lstm(nn.LSTM):
    def __init__(self) -> None:
        super().__init__(80, 256, num_layers=2, batch_first=True)

    def forward(self, frames: Tensor) -> Tensor:
        return super().forward(frames)[0]


def convolve_twice(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(ConvRelu(inputs, outputs, 3), ConvRelu(outputs, outputs, 3))


class Level(nn.Module):
    """A level of a U-Net, around those below it."""

    def __init__(self, inputs: int, width: int, below: nn.Module) -> None:
        super().__init__()
        self.down = convolve_twice(inputs, width)
        enlarge = nn.ConvTranspose2d(2 * width, width, 2, 2)
        self.below = nn.Sequential(nn.MaxPool2d(2), below, enlarge)
        self.up = convolve_twice(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        skip = self.down(x)
        return self.up(torch.cat([self.below(skip), skip], 1))


def unet() -> nn.Module:
    levels = Level(3, 16, Level(16, 32, Level(32, 64, convolve_twice(64, 128))))
    return nn.Sequential(levels, Conv(16, 2, 1))


class Twin(NamedTuple):
    build: Callable[[], nn.Module]
    draw_inputs: Callable[[], list[Tensor]]


def draw_image(size: int = 224) -> list[Tensor]:
    return [torch.randn(1, 3, size, size)]


def draw_sentence() -> list[Tensor]:
    ids = torch.randint(1000, (1, 128), dtype=torch.int32)
    return [ids, torch.ones_like(ids)]


TWINS = {
    "resnet50": Twin(resnet50, draw_image),
    "mobilenet_v2": Twin(mobilenet_v2, draw_image),
    "efficientnet_b0": Twin(efficientnet_b0, draw_image),
    "bert_base": Twin(Bert, draw_sentence),
    "lstm": Twin(Lstm, lambda: [torch.randn(1, 100, 80)]),
    "unet": Twin(unet, lambda: draw_image(256)),
}
