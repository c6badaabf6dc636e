"""The device and the precision that suit this machine."""

from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype  # of matrix products; weights are always fp32
    threads: int

    def describe(self) -> dict[str, str]:
        """What neural results depend on, bit for bit."""
        precision = "bf16" if self.dtype == torch.bfloat16 else "fp32"
        return {"device": self.device.type, "precision": precision, "threads": str(self.threads)}

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


def supports_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def use_hardware(threads: int, precision: str = "fp32") -> Hardware:
    torch.set_num_threads(threads)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    uses_bf16 = precision == "bf16" or (precision == "auto" and supports_bf16(device))
    return Hardware(device, torch.bfloat16 if uses_bf16 else torch.float32, threads)


def copy_to_device(array: NDArray[Any], device: torch.device) -> torch.Tensor:
    """Queue a copy to a GPU without waiting for it. On a CPU the tensor shares `array`."""
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)
