"""The training loop that the neural models share, and their weights as plain arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kgneo.language.messages import message
from kgneo.progress import progress

T = TypeVar("T")
PATIENCE = 3
# A small set gets more epochs, so that it takes at least this many steps.
LEAST_STEPS = 150


def fit(
    network: nn.Module,
    examples: Sequence[T],
    loss: Callable[[Sequence[T]], Tensor],
    validate: Callable[[], float],
    epochs: int,
    batch: int = 32,
    rate: float = 0.003,
    size: Callable[[T], int] = lambda _: 0,
) -> tuple[int, float]:
    """Leave the network at the epoch with the highest `validate`, and return that epoch and figure.

    Examples of like `size` share a batch. The rate halves after each epoch that brings no gain.
    """
    rng, optimiser = np.random.default_rng(0), torch.optim.AdamW(network.parameters(), rate, fused=True)
    sizes, count = np.array([size(example) for example in examples]), -(-len(examples) // batch)
    passes = -(-LEAST_STEPS // (count * epochs))
    best: tuple[float, int, dict[str, NDArray[Any]]] = (-np.inf, 0, arrays_of(network))
    with progress(message("progress.training"), epochs) as advance:
        for epoch in range(1, epochs + 1):
            network.train()
            for _ in range(passes):
                batches = np.array_split(
                    np.argsort(sizes * rng.uniform(0.8, 1.2, len(sizes)) + rng.random(len(sizes))), count
                )
                for at in rng.permutation(count):
                    optimiser.zero_grad()
                    loss([examples[row] for row in batches[at]]).backward()  # type: ignore[no-untyped-call]
                    nn.utils.clip_grad_norm_(network.parameters(), 5)
                    optimiser.step()
            network.eval()
            with torch.no_grad():
                figure = validate()
            if figure >= best[0]:
                best = figure, epoch, arrays_of(network)
            elif epoch - best[1] >= PATIENCE:
                break
            else:
                optimiser.param_groups[0]["lr"] /= 2
            advance(1)
    restore(network, best[2])
    return best[1], best[0]


def arrays_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    return {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}


def restore(network: nn.Module, arrays: Mapping[str, NDArray[Any]]) -> None:
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    network.eval()


def padded(rows: Sequence[Any], value: float = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True, padding_value=value)
