"""Loading a pretrained network onto the best device that this computer has."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from ourworld.coding.networks import PINNED
from ourworld.coding.packing import pack_linear_layers
from ourworld.support.devices import choose_device, has_bfloat16
from ourworld.support.errors import OurworldError
from ourworld.support.hub import network_folder

_FILES = ["*.json", "*.safetensors", "*.txt"]


def best_device(wanted: str = "auto") -> tuple[torch.device, torch.dtype]:
    """The device that `coder.device` asks for, and its fastest precision."""
    device = choose_device(wanted)
    return device, torch.bfloat16 if has_bfloat16(device) else torch.float32


@contextmanager
def files_of(name: str) -> Iterator[str]:
    """The folder that holds a network, downloaded if need be. Failing to load it becomes a plain message."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    try:
        folder = network_folder(name, PINNED.get(name), _FILES)
        logging.set_verbosity_error()  # loading one tower of two lists every weight of the other
        logging.disable_progress_bar()
        yield folder
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise OurworldError(
            f"The coder cannot load '{name}': {cause}\nIt is downloaded from huggingface.co on first use, so check "
            "your connection, and the name under 'coder: backbone' in ourworld.yml if you set one."
        ) from None
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_network(architecture: Any, folder: str, dtype: torch.dtype = torch.float32) -> Any:
    """In the precision that they were stored in, weights are mapped from the file and not copied."""
    network, report = architecture.from_pretrained(folder, dtype=dtype, use_safetensors=True, output_loading_info=True)
    if report["missing_keys"]:
        # transformers would fill them with noise, and the codes would be noise too.
        raise ValueError(f"it lacks the weights of a {architecture.__name__}.")
    # The weights are left trainable: frozen, they make torch copy them for each row in attention pooling.
    return network.eval()


@torch.inference_mode(False)
def release_file(network: torch.nn.Module) -> None:
    """Copies a network's weights. While any is mapped from the file, all that was read of the file stays in memory."""
    for weight in network.parameters():
        weight.data = weight.data.clone()


@torch.inference_mode(False)  # weights converted in that mode count as frozen
def made_fast(network: Any, encoder: torch.nn.Module, wanted: str = "auto") -> Any:
    """On the device wanted, in its best precision. `encoder` is the part of the network that takes the time."""
    device, dtype = best_device(wanted)
    if (device.type, dtype) == ("cpu", torch.bfloat16):
        pack_linear_layers(encoder)
    return network.to(device, dtype)


def pixels_of(
    images: Sequence[Image.Image], side: int, mean: Sequence[float], deviation: Sequence[float]
) -> torch.Tensor:
    """Images squashed to a square, as both networks were trained on them."""
    squares = np.stack([np.asarray(image.resize((side, side), Image.Resampling.BICUBIC)) for image in images])
    return ((torch.from_numpy(squares) / 255 - torch.tensor(mean)) / torch.tensor(deviation)).permute(0, 3, 1, 2)
