"""The task file for assembly work: a scenario with `parts`, `facts` and `steps`."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from mentalize.errors import InputError, located, unknown
from mentalize.pomdp.assembly import DONE, NO_PART, Job, assembly_model
from mentalize.pomdp.scenario import Cost, Options, Scenario, make_scenario, position, value_name

Place = Annotated[list[FiniteFloat], Field(min_length=2, max_length=3)]
OWN_ASPECTS = ["step", "hand"]


class StepEntry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    needs: str | dict[str, str]
    depends_on: str | None = None
    mistake_cost: Cost | None = None


class TaskFile(Options):
    parts: dict[str, Place] = Field(min_length=1, max_length=500)
    facts: dict[str, Annotated[list[str | int | bool], Field(min_length=2)]] = Field({})
    steps: list[StepEntry] = Field(min_length=1, max_length=1000)
    mistake_cost: Cost = 10.0
    detour_cost: Cost = 2.0
    # She learns nothing from acting, so looking further ahead would change none of her choices.
    depth: int = Field(default=1, ge=1, le=4)
    assumed_depth: int = Field(default=1, ge=1, le=4)

    def scenario(self, options: dict[str, Any]) -> Scenario:
        if NO_PART in self.parts:
            raise InputError(f"{NO_PART!r} means waiting; rename this part", "key 'parts.none'")
        for name, place in self.parts.items():
            if len(place) != len(next(iter(self.parts.values()))):
                raise InputError("give every part as many coordinates", f"key 'parts.{name}'")
        for name in set(OWN_ASPECTS) & set(self.facts):
            raise InputError(f"a fact cannot be called {name!r}", f"key 'facts.{name}'")
        facts = {name: [value_name(v) for v in values] for name, values in self.facts.items()}
        for name, values in facts.items():
            if len(set(values)) < len(values):
                raise InputError("a value comes twice", f"key 'facts.{name}'")
        jobs = [self._job(number, facts) for number in range(len(self.steps))]
        model = assembly_model(list(self.parts), facts, jobs, self.detour_cost)
        places = {name: tuple(place) for name, place in self.parts.items()}
        known = {"known": [*OWN_ASPECTS, *self.known]}
        return make_scenario(model, None, places, **options | known)

    def _job(self, number: int, facts: dict[str, list[str]]) -> Job:
        step = self.steps[number]
        if step.name in (DONE, *(earlier.name for earlier in self.steps[:number])):
            cause = f"{step.name!r} is taken, by an earlier step or the end; choose another name"
            raise InputError(cause, f"key 'steps.{number}.name'")
        with located(f"key 'steps.{number}.depends_on'"):
            if step.depends_on is not None and step.depends_on not in facts:
                raise unknown("fact", step.depends_on, facts)
        with located(f"key 'steps.{number}.needs'"):
            needs = _needs(step, facts)
            for part in needs:
                if part not in (*self.parts, NO_PART):
                    raise unknown("part", part, (*self.parts, NO_PART))
        cost = self.mistake_cost if step.mistake_cost is None else step.mistake_cost
        return Job(step.name, step.depends_on, needs, cost)


def _needs(step: StepEntry, facts: dict[str, list[str]]) -> list[str]:
    if isinstance(step.needs, str) and step.depends_on is None:
        return [step.needs]
    if isinstance(step.needs, str) or step.depends_on is None:
        raise InputError("give one part, or a fact in depends_on and a part for each of its values")
    values = facts[step.depends_on]
    parts = {position(step.depends_on, value, values): part for value, part in step.needs.items()}
    for index, value in enumerate(values):
        if index not in parts:
            raise InputError(f"which part does it need when {step.depends_on} is {value!r}?")
    return [parts[index] for index in range(len(values))]
