"""The dotted names that one release offers, with its imports followed to their definitions."""

from collections.abc import Mapping
from dataclasses import dataclass

from matcher.source.extract.exports import Exports, Import
from matcher.source.extract.records import module_name


@dataclass(frozen=True, slots=True)
class Target:
    """What a name stands for."""

    home: str
    """The dotted name under which it is defined."""
    traits: str = ""
    is_module: bool = False


class Namespaces:
    def __init__(self, files: Mapping[str, Exports]) -> None:
        """``files`` has the exports of each Python module, by its path."""
        self._exports = {module_name(path): exports for path, exports in files.items()}
        self._packages = {module_name(path) for path in files if path.endswith("__init__.py")}
        for module in list(filter(self._fails_on_import, self._exports)):
            del self._exports[module]
        self._children: dict[str, set[str]] = {}
        for name in list(self._exports):
            while "." in name:
                name, _, child = name.rpartition(".")
                self._children.setdefault(name, set()).add(child)
                self._exports.setdefault(name, Exports())
        self._bound: dict[str, dict[str, Target]] = {}
        self.gateways = set(self._packages)
        """Modules through which users reach definitions: packages, and aliases like ``tvm.nd``."""
        self.dynamic = {name for name, exports in self._exports.items() if exports.dynamic}

    def members(self, module: str) -> dict[str, Target]:
        children = self._children.get(module, ())
        modules = {name: Target(f"{module}.{name}", is_module=True) for name in sorted(children)}
        return modules | self._bindings(module)

    def names(self) -> dict[str, Target]:
        """Every module and its members, and those of a package's aliases such as ``tvm.nd``."""
        names = {module: Target(module, is_module=True) for module in self._exports}
        for module in self._exports:
            for name, target in self.members(module).items():
                dotted = f"{module}.{name}"
                if dotted in self._exports:
                    continue
                names[dotted] = target
                if target.is_module and module in self._packages and name[0] != "_":
                    inner = self.members(target.home)
                    names |= {f"{dotted}.{each}": inner[each] for each in inner}
                    if "." not in module:
                        self.gateways.add(dotted)
                    if target.home in self.dynamic:
                        self.dynamic.add(dotted)
        return names

    def _fails_on_import(self, module: str) -> bool:
        """Whether a module is a leftover, which imports a name that its sibling no longer has."""
        if module in self._packages:
            return False
        for imported in self._exports[module].imports:
            source = f"{module.rpartition('.')[0]}.{imported.module}"
            sibling = self._exports.get(source)
            if imported.level == 1 and sibling and source not in self._packages:
                names = {each.name for each in sibling.definitions}
                names |= {each.alias for each in sibling.imports}
                if not (sibling.dynamic or "*" in names or imported.name in (*names, "*")):
                    return True
        return False

    def _bindings(self, module: str) -> dict[str, Target]:
        if module in self._bound:
            return self._bound[module]  # Unfinished in a cycle of imports, as in Python itself.
        exports = self._exports.get(module, Exports())
        own = {d.name: Target(f"{module}.{d.name}", d.traits) for d in exports.definitions}
        bound = self._bound[module] = dict(own)
        for imported in exports.imports:
            bound.update(self._imported(module, imported))
        bound.update(own)
        for definition in exports.definitions:
            if target := self._resolve(definition.alias_of, bound):
                bound[definition.name] = target
        return bound

    def _resolve(self, expression: str, scope: dict[str, Target]) -> Target | None:
        first, *attributes = expression.split(".")
        target = scope.get(first)
        for name in attributes:
            target = self.members(target.home).get(name) if target and target.is_module else None
        return target

    def _imported(self, module: str, imported: Import) -> dict[str, Target]:
        parts = module.split(".") + ["__init__"] * (module in self._packages)
        base = parts[: -imported.level] if imported.level else []
        source = ".".join([*base, *filter(None, [imported.module])])
        if source not in self._exports:
            # What a package takes from another library, such as tvm_ffi, is still its own name.
            if imported.name == "*" and (imported.level or source.startswith("tvm")):
                self.dynamic.add(module)
            ours = imported.level or source.startswith("tvm")
            named = ours and imported.name not in ("", "*")
            return {imported.alias: Target(f"{source}.{imported.name}")} if named else {}
        if not imported.name:
            return {imported.alias: Target(source, is_module=True)}
        offered = self._bindings(source)
        if imported.name != "*":
            home = f"{source}.{imported.name}"
            fallback = Target(home, is_module=home in self._exports)
            return {imported.alias: offered.get(imported.name, fallback)}
        if source in self.dynamic:
            self.dynamic.add(module)
        if (public := self._public(source)) is not None:
            return {name: offered.get(name, Target(f"{source}.{name}")) for name in public}
        # Importing from a submodule also binds that submodule in its package.
        loaded = {i.module.partition(".")[0] for i in self._exports[source].imports if i.level == 1}
        children = loaded & self._children.get(source, set())
        modules = {name: Target(f"{source}.{name}", is_module=True) for name in sorted(children)}
        return {name: target for name, target in (modules | offered).items() if name[0] != "_"}

    def _public(self, module: str) -> list[str] | None:
        """A module's ``__all__``, with the lists that it takes from others; None if not known."""
        listed = self._exports.get(module, Exports()).public
        if listed is None:
            return None
        names = [name for name in listed if "." not in name]
        for expression in (name.removesuffix(".__all__") for name in listed if "." in name):
            other = self._resolve(expression, self._bindings(module))
            if other is None or (theirs := self._public(other.home)) is None:
                return None
            names += theirs
        return names
