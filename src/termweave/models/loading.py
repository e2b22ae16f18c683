"""From a checkpoint to a PyTorch model that search can use."""

from termweave.checkpoints.checkpoint import Checkpoint, RecurrentDescription
from termweave.decoding import Model
from termweave.errors import InputError, require_torch


def load_model(checkpoint: Checkpoint, device: str = "cpu") -> Model:
    """In float32 on the CPU; a Transformer on a GPU runs in half precision."""
    description = checkpoint.description
    require_torch("A recurrent model" if isinstance(description, RecurrentDescription) else f"--device {device}")
    import torch

    from termweave.models.gpu import GpuModel
    from termweave.models.recurrent.loading import load_recurrent
    from termweave.models.transformer import Transformer

    if device != "cpu" and not torch.cuda.is_available():
        raise InputError("--device cuda needs an NVIDIA GPU and a build of PyTorch for CUDA; use --device cpu")
    short_list = checkpoint.lexicon.common if checkpoint.lexicon else 0
    if isinstance(description, RecurrentDescription):
        model = load_recurrent(checkpoint, description)
        model.short_list = short_list
        return model.to(device)
    network = Transformer.from_weights(description, checkpoint.weights())
    network.short_list = 0 if description.term_vectors else short_list  # the plug-in needs the whole output layer
    if device == "cpu":
        return network
    # T5 was trained in bfloat16, and its activations overflow float16.
    network.to(device, torch.bfloat16 if description.positions == "relative" else torch.float16)
    return network if description.term_vectors or network.short_list else GpuModel(network)
