"""overcooked_ai's `.layout` files."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mentalize.errors import InputError, located
from mentalize.formats.literals import parse_literal
from mentalize.formats.overcooked_states import cooking_times, read_snapshot
from mentalize.formats.records import validate
from mentalize.kitchen.blueprint import COOK_TIME, SOUP_VALUE, Blueprint, Order, Part
from mentalize.kitchen.things import POT_SIZE, SOUPS

Soup = tuple[str, ...]
Orders = Annotated[tuple[Order, ...], BeforeValidator(lambda orders: orders or ())]


class Layout(Part):
    """The keys of a `.layout`, which are the arguments of overcooked_ai's `OvercookedGridworld`."""

    grid: str | tuple[str, ...]
    start_all_orders: Orders = ()
    start_bonus_orders: Orders = ()
    start_state: dict[str, Any] | None = None
    order_bonus: float = 2
    cook_time: int | None = None
    delivery_reward: float | None = None
    recipe_times: tuple[int, ...] | None = None
    recipe_values: tuple[float, ...] | None = None
    onion_time: int | None = None
    tomato_time: int | None = None
    onion_value: float | None = None
    tomato_value: float | None = None
    old_dynamics: bool = False
    num_items_for_soup: Literal[3] = 3
    max_num_ingredients: Literal[3] = 3
    start_order_list: Any = None  # of 2019, when every order was an onion soup
    rew_shaping_params: Any = None
    layout_name: Any = None


class Menu(Part):
    """The orders that a state carries. They replace the layout's."""

    all_orders: Orders = Field((), max_length=len(SOUPS))
    bonus_orders: Orders = ()


def read_layout(text: str, name: str, rules: str | None = None) -> Blueprint:
    return layout_blueprint(validate(Layout, parse_literal(text)), name, rules)


def layout_blueprint(layout: Layout, name: str, rules: str | None = None) -> Blueprint:
    rules = rules or ("soup" if layout.old_dynamics else "orders")
    if rules == "salad":
        raise InputError("a layout is played under the soup or the orders rules")
    state = layout.start_state
    lists = {"all_orders": layout.start_all_orders, "bonus_orders": layout.start_bonus_orders}
    with located("start_state"):
        menu = validate(Menu, {key: (state or {}).get(key, own) for key, own in lists.items()})
    fields = {"name": name, "rules": rules, "grid": layout.grid}
    blueprint = validate(Blueprint, fields | {"orders": _orders(layout, menu, rules)})
    if state is None:
        return blueprint
    with located("start_state"):
        start = read_snapshot(state, cooking_times(blueprint), rules == "soup")
        return validate(Blueprint, dict(blueprint) | start.start_fields())


def _orders(layout: Layout, menu: Menu, rules: str) -> list[dict[str, Any]]:
    ordered: list[Soup] = [order.ingredients for order in menu.all_orders] or list(SOUPS)
    bonus = [order.ingredients for order in menu.bonus_orders]
    soups = [*dict.fromkeys([*ordered, *SOUPS])]
    if rules == "soup":
        soups = ordered = [("onion",) * POT_SIZE]
    orders = []
    for soup in soups:
        time = _amount(layout, soup, "cook_time", "time", COOK_TIME)
        value = _amount(layout, soup, "delivery_reward", "value", SOUP_VALUE)
        value *= layout.order_bonus if soup in bonus else 1
        # A soup that nobody ordered still takes its time in the pot.
        if soup in ordered or time != COOK_TIME:
            orders.append({"ingredients": soup, "time": time, "value": value * (soup in ordered)})
    return orders


def _amount(layout: Layout, soup: Soup, for_all: str, kind: str, usual: float) -> float:
    """A soup's time or value, from the first of overcooked_ai's three ways that is set."""
    if getattr(layout, for_all) is not None:
        return getattr(layout, for_all)
    if (amounts := getattr(layout, f"recipe_{kind}s")) is not None:
        soups: list[Soup] = [order.ingredients for order in layout.start_all_orders]
        if len(amounts) != len(soups):
            raise InputError(
                f"it has {len(amounts)} numbers for {len(soups)} orders; give one for each order",
                f"key 'recipe_{kind}s'",
            )
        if soup in soups:
            return amounts[soups.index(soup)]
    parts = {food: getattr(layout, f"{food}_{kind}") for food in ("onion", "tomato")}
    if None not in parts.values():
        return sum(parts.get(food, 0) for food in soup)
    if set(parts.values()) != {None}:
        raise InputError(f"give both onion_{kind} and tomato_{kind}, or neither")
    return usual
