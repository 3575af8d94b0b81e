"""A student's own `step` function as a sampler. It runs in a child process, which is no sandbox."""

from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from samplers.function.code import Code
from samplers.interface import Family, Sampler
from samplers.settings import Warmup

# Only the name of one of Leapscope's own examples can come from a file of settings.
CodeSetting = Annotated[
    Code,
    PlainValidator(lambda value: value if isinstance(value, Code | None) else Code.example(value)),
    PlainSerializer(lambda code: code and (code.example_name or code)),
]


class Function(Sampler):
    title, short_name = "Your own sampler", "your sampler"
    family, use = Family.OTHER, "A step function that you wrote in Python"
    stepper = "samplers.function.stepper:FunctionStepper"
    story = "samplers.function.story:FunctionStory"
    statistics = {"accepted": "?"}

    code: Annotated[CodeSetting, Field(json_schema_extra={"hidden": True})] = Code.example(
        "starter"
    )
    warmup: Warmup = 1000

    @property
    def in_use(self) -> dict[str, Any]:
        return {"sampler": self.code.name, "warmup": self.warmup}

    def label_parts(self) -> list[str]:
        return [self.code.name, *(f"{name} = {value:g}" for name, value in self.code.values)]
