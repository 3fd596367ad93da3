"""Reads kernels' parameters from LLVM IR, and lays them out as the r600 back end does."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from wavelane.isa.terascale.registers import GRID_BYTES

DEFINITION = re.compile(
    r'^define (?P<lead>[^@\n]*)@(?P<name>"[^"]*"|[\w.$-]+)\((?P<rest>.*)\{$', re.MULTILINE
)
_TYPE_DEFINITIONS = re.compile(r"^(?:%\S+ = type |target datalayout).*", re.MULTILINE)
_LAYOUT = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
_TYPE = re.compile(r'ptr(?: addrspace\(\d+\))?|<\d+ x \w+>|[%\w."]+')
_LOCAL, _CONSTANT = "ptr addrspace(3)", "ptr addrspace(4)"
_USUAL_GROUP_SIZE = 256


class Parameter(NamedTuple):
    text: str
    type: str  # of a structure that is passed by reference, the structure's
    offset: int
    size: int

    @property
    def is_structure(self) -> bool:
        return "byref(" in self.text


class Signature(NamedTuple):
    definition: re.Match[str]
    parameters: list[Parameter]

    def metadata(self, module: str) -> dict[str, Any]:
        """As a code object for later chips has it."""
        lists = {key: self._list(module, f"kernel_arg_{key}") for key in ("name", "base_type", "type_qual")}
        arguments = [
            _argument(parameter, {key: each[index] for key, each in lists.items() if each})
            for index, parameter in enumerate(self.parameters)
        ]
        required = [int(each.split()[-1]) for each in self._list(module, "reqd_work_group_size")]
        return {
            ".symbol": self.definition["name"].strip('"'),
            ".args": arguments,
            ".kernarg_segment_size": max((each.offset + each.size for each in self.parameters), default=0),
            ".reqd_workgroup_size": required,
            ".max_flat_workgroup_size": 0 if required else _USUAL_GROUP_SIZE,
        }

    def _list(self, module: str, name: str) -> list[str]:
        attached = re.search(rf"!{name} (!\d+)", self.definition["rest"])
        node = attached and re.search(rf"^{attached[1]} = !\{{(.*)\}}$", module, re.MULTILINE)
        return [each.removeprefix("!").strip('"') for each in _split(node[1])] if node else []


def kernels_of(module: str) -> Iterator[Signature]:
    for definition in DEFINITION.finditer(module):
        if "amdgpu_kernel" in definition["lead"]:
            yield Signature(definition, list(_laid_out(_split(definition["rest"]), module)))


def _split(text: str) -> list[str]:
    """At the commas, and up to the first bracket that closes without having opened."""
    items, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if depth < 0:
            break
        items[-1:] = [items[-1], ""] if token == "," and not depth else [items[-1] + token]
    return [item.strip() for item in items if item.strip()]


def _laid_out(texts: list[str], module: str) -> Iterator[Parameter]:
    from llvmlite import binding

    types = [(re.findall(r"byref\((.*?)\)", text) or _TYPE.findall(text))[0] for text in texts]
    lines = _TYPE_DEFINITIONS.findall(module) + [f"@p{n} = external global {t}" for n, t in enumerate(types)]
    holders, sizes = (
        binding.parse_assembly("\n".join(lines), binding.create_context()),
        binding.create_target_data(_LAYOUT),
    )
    end = 0
    for text, name, holder in zip(texts, types, holders.global_variables, strict=True):
        stated = re.search(r"byref\(.*\balign (\d+)", text)
        alignment = int(stated[1]) if stated else sizes.get_abi_alignment(holder.global_value_type)
        start, size = end + -end % alignment, sizes.get_abi_size(holder.global_value_type)
        end = start + size
        yield Parameter(text, name, GRID_BYTES + start, size)


def _argument(parameter: Parameter, declared: dict[str, str]) -> dict[str, Any]:
    kind = "global_buffer" if parameter.type.startswith("ptr") else "by_value"
    argument: dict[str, Any] = {
        ".offset": parameter.offset,
        ".size": parameter.size,
        ".value_kind": "dynamic_shared_pointer" if parameter.type == _LOCAL else kind,
        ".is_const": parameter.type == _CONSTANT or "const" in declared.get("type_qual", ""),
    }
    if parameter.type == _LOCAL and (aligned := re.search(r"\balign (\d+)", parameter.text)):
        argument[".pointee_align"] = int(aligned[1])
    if "name" in declared:
        argument[".name"] = declared["name"]
    if "base_type" in declared:
        argument[".type_name"] = re.sub(
            r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1", declared["base_type"]
        )
    return argument
