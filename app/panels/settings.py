"""The settings form. It follows from the settings record, and any change starts a new run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from app.panels.base import Panel, plain_label
from app.panels.fields import Field, TextField
from app.panels.formula_box import FormulaBox
from app.panels.keywords import Keywords
from app.panels.widgets import in_column, scrolling, tool_button
from app.state.workspace import Notice, Workspace
from app.theme import theme
from samplers.interface import Need
from samplers.settings import extras
from sim.spec import TARGET_FIELDS, TUNING_FIELDS, RunSpec
from sim.targets.registry import TARGETS

_SWITCHES = [name for name in TUNING_FIELDS if "breaks" in extras(RunSpec.model_fields[name])]
_GROUPS = {
    "Target": list(TARGET_FIELDS),
    "Sampler": [name for name in TUNING_FIELDS if name not in _SWITCHES],
    "Chains": ["chains", "start"],
    "Break it": _SWITCHES,
}
_RARE = {"gradient", "envelope_sd", "max_depth", "max_widths", "warmup", "start", *_SWITCHES}
_Inputs = tuple[RunSpec, Notice | None, bool]


def _is_folded(name: str, spec: RunSpec) -> bool:
    """A setting that is rarely used stays in sight once it has been changed."""
    usual = TARGETS[spec.target].defaults | spec.tuning.defaults()
    return name in _RARE and getattr(spec, name) == usual.get(name)


def _applies(name: str, spec: RunSpec) -> bool:
    if name == "start":
        return spec.tuning.is_markov
    if name == "dim":
        return name in spec.target_options
    if name == "envelope_sd" and Need.ENVELOPE not in spec.tuning.needs:
        return False
    if name == "exact_conditionals" and not TARGETS[spec.target].has_conditionals:
        return False
    if name in TUNING_FIELDS:  # even if it is empty, and so left to the sampler
        return name in type(spec.tuning).model_fields and name not in spec.tuning.idle
    return getattr(spec, name) is not None


class SettingsPanel(Panel[_Inputs]):
    needs, shows_draws = "run", False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields: dict[str, Field] = {}
        self._headings: dict[str, QLabel] = {}
        self.remark = plain_label(role="muted", wrap=True)
        form = QWidget()
        self._rows = in_column(on=form, margins=(8, 2, 8, 6), spacing=5)
        for heading, names in _GROUPS.items():
            self._headings[heading] = plain_label(heading, "heading")
            self._headings[heading].setContentsMargins(0, 8, 0, 0)
            self._rows.addWidget(self._headings[heading])
            for name in names:
                self.fields[name] = Field(name, workspace.change)
                self._rows.addWidget(self.fields[name])
        self.keywords = Keywords(workspace)
        for widget in (self.keywords, self.remark):
            self._rows.insertWidget(self._rows.indexOf(self._headings["Chains"]), widget)
        self.more = tool_button("", role="link", toggles=True)
        self._rows.addSpacing(6)
        self._rows.addWidget(self.more)
        self._rows.addStretch()
        start = self.fields["start"].editor
        assert isinstance(start, TextField)
        start.setPlaceholderText("dispersed")
        self._scroll = scrolling(form, self)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        in_column(self._scroll, on=self)
        self._formula: str | None = None
        box = self.fields["formula"].editor
        assert isinstance(box, FormulaBox)
        self._box = box
        box.typed.connect(lambda text: setattr(workspace, "typed_formula", text))

    def edit_formula(self) -> None:
        """The user's last formula comes back, and runs if it can be read."""
        self.refresh()
        self._box.setFocus()
        if typed := self.workspace.typed_formula:
            self._box.selectAll()
            self._box.insert(typed)
            self.workspace.change(formula=typed)
        self._box.selectAll()

    def inputs(self) -> _Inputs:
        return self.workspace.spec, self.workspace.notice, self.more.isChecked()

    def draw(self, inputs: _Inputs) -> None:
        spec, notice, is_unfolded = inputs
        run, was_refused = self.workspace.run, notice is not None and notice.is_error
        assert run is not None
        self._scroll.setMinimumWidth(theme.px(190))
        for name, field in self.fields.items():
            field.setVisible(_applies(name, spec) and (is_unfolded or not _is_folded(name, spec)))
            # A refused formula stays as it was typed, to be corrected.
            is_kept = name == "formula" and was_refused and self._formula is not None
            if _applies(name, spec) and not is_kept:
                field.show_value(spec.dimensions if name == "dim" else getattr(spec, name))
        self._formula = spec.formula
        self.fields["step_size"].label.setText("First step" if spec.tuning.adapts else "Step size")
        for heading, names in _GROUPS.items():
            self._headings[heading].setVisible(any(not self.fields[it].isHidden() for it in names))
        self.keywords.show_code(spec.code)
        if self.keywords.rows:
            self._headings["Sampler"].show()
        self.more.setText("Fewer settings" if is_unfolded else "More settings")
        self.remark.setText(run.story.remark)
        self.remark.setVisible(bool(self.remark.text()))
