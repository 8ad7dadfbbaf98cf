"""Opens a model in ONNX Runtime, on the execution provider that was asked for or not at all."""

from pathlib import Path

import onnxruntime
from onnxruntime import InferenceSession

from detectors.detector import ModelError

CPU_PROVIDER = "CPUExecutionProvider"


def open_session(model: Path, threads: int = 1, provider: str = "cpu") -> InferenceSession:
    """`provider` is ONNX Runtime's name, in any case, with or without `ExecutionProvider`."""
    provider = find_provider(provider)
    try:
        session = _start(model, threads, provider)
    except Exception as error:  # ONNX Runtime's errors share no base class
        if provider == CPU_PROVIDER:
            raise ModelError(f"{model} is not an ONNX model that can be loaded") from error
        open_session(model, threads)  # so that a bad file is not blamed on the provider
        raise _refusal(provider, f"failed to start ({' '.join(str(error).split())})") from error
    # ONNX Runtime gives the CPU whatever a provider cannot do, even if that is everything.
    if provider not in session.get_providers():
        raise _refusal(provider, "failed to start: its libraries or its device may be missing")
    if provider != CPU_PROVIDER and not any(
        part.ep_name == provider for part in session.get_provider_graph_assignment_info()
    ):
        raise _refusal(provider, f"can run no part of {model}")
    return session


def find_provider(name: str) -> str:
    """The full name of a provider that this build of ONNX Runtime has."""
    available: list[str] = onnxruntime.get_available_providers()
    for provider in available:
        if _short(provider) == _short(name):
            return provider
    raise _refusal(f"'{name}'", "is not installed")


def describe_shapes(session: InferenceSession) -> str:
    """Such as `it takes images (1, 3, 640, 640) and gives output0 (1, 84, 8400)`."""
    inputs, outputs = (
        ", ".join(f"{node.name} ({', '.join(map(str, node.shape))})" for node in nodes)
        for nodes in (session.get_inputs(), session.get_outputs())
    )
    return f"it takes {inputs} and gives {outputs}"


def _start(model: Path, threads: int, provider: str) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    options.enable_mem_pattern = False  # it would keep a plan for every input shape
    options.log_severity_level = 4
    # With fall-back on, an error at the start or in any later run moves the model to the CPU.
    return InferenceSession(model, options, [provider], enable_fallback=False)


def _short(provider: str) -> str:
    return provider.lower().removesuffix("executionprovider")


def _refusal(provider: str, cause: str) -> ModelError:
    available = ", ".join(onnxruntime.get_available_providers())
    return ModelError(f"the provider {provider} {cause}; ONNX Runtime here has {available}")
