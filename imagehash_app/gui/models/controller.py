"""The Method menu: the hashing method, its code length and its descriptor, for the index in use.
Plain words lead, and the technical names follow in parentheses and tooltips."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, descriptor_named
from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import add_choice, add_command, add_menu
from imagehash_app.gui.models.model_offer import Preparation, when_available
from imagehash_app.gui.state import AppState
from imagehash_app.hashing import DEFAULT_METHOD, MAX_BITS, METHODS, MIN_BITS, Method
from imagehash_app.library.indexes import DESCRIPTORS_OF
from imagehash_app.library.models.hashers import learning_stage
from imagehash_app.progress import ProgressCallback
from imagehash_app.records import LOOK, SUBJECT, ModelInfo

_USUAL_BITS = (16, 32, 64, 128, 256, 512, 1024)
_DEFAULT = ModelInfo(DEFAULT_METHOD, METHODS[DEFAULT_METHOD].default_bits, DEFAULT_DESCRIPTOR)
_PURPOSES = {LOOK: "Looks alike", SUBJECT: "Same subject"}


@dataclass(frozen=True)
class _Training:
    job: Job
    model: ModelInfo


class MethodController(QObject):
    """The ticks follow the model being trained, and go back if that fails or is cancelled."""

    labels_needed = Signal(object, str)
    """A model that has no labels to learn from, and its index."""

    def __init__(self, state: AppState, menu: QMenu, button: QPushButton) -> None:
        super().__init__(state)
        self._state, self._menu, self._button = state, menu, button
        self._training: dict[str, _Training] = {}
        self._last_bits: dict[tuple[str, str], int] = {}
        self._heading = menu.addAction("")
        self._method_group = QActionGroup(self)
        self._methods = self._add_methods()
        menu.addSeparator()
        self.advanced = add_menu(menu, "&Advanced")
        self._methods |= self._add_baselines()
        self._lengths, self._other_length = self._add_lengths()
        self._descriptor_menu = add_menu(self.advanced, "&What to Compare")
        self._descriptor_menu.menuAction().setToolTip("The descriptor that measures each image")
        self._descriptors = self._add_descriptors()
        self.advanced.addSeparator()
        again = add_command(
            self.advanced, "&Learn Again", lambda: self.train(self._chosen(), retrain=True)
        )
        again.setToolTip("Retrain the method on the library as it is now")
        state.library_changed.connect(self._last_bits.clear)
        state.library_changed.connect(self._follow_library)
        state.overview_changed.connect(self._follow_library)
        state.search_changed.connect(self._follow_library)
        self._follow_library()

    def _add_methods(self) -> dict[str, QAction]:
        ours = sorted((m for m in METHODS.values() if not m.baseline), key=lambda m: m.supervised)
        return {
            method.name: self._add_method(self._menu, method, f"Ctrl+{number}")
            for number, method in enumerate(ours, 1)
        }

    def _add_baselines(self) -> dict[str, QAction]:
        menu, choices = add_menu(self.advanced, "&Baselines, for Comparison"), {}
        for supervised, heading in enumerate(("These need no labels", "These learn from labels")):
            menu.addSeparator()
            menu.addAction(heading).setEnabled(False)
            for method in METHODS.values():
                if method.baseline and method.supervised == supervised:
                    choices[method.name] = self._add_method(menu, method)
        return choices

    def _add_method(self, menu: QMenu, method: Method, *keys: str) -> QAction:
        choose = partial(self._choose_method, method.name)
        choice = add_choice(menu, self._method_group, _menu_entry(method), choose, *keys)
        choice.setToolTip(f"{method.summary}\n{method.title}")
        return choice

    def _add_lengths(self) -> tuple[dict[int, QAction], QAction]:
        menu, group = add_menu(self.advanced, "&Detail"), QActionGroup(self)
        menu.menuAction().setToolTip("The length of each image’s code")
        menu.addAction("More bits tell finer differences").setEnabled(False)
        usual = {
            bits: add_choice(menu, group, f"{bits:,} bits", partial(self._choose_bits, bits))
            for bits in _USUAL_BITS
        }
        return usual, add_choice(menu, group, "&Other…", self._ask_for_bits)

    def _add_descriptors(self) -> dict[str, QAction]:
        menu, group = self._descriptor_menu, QActionGroup(self)
        choices = {}
        for name in DESCRIPTORS_OF[LOOK]:
            descriptor, choose = DESCRIPTORS[name], partial(self._choose_descriptor, name)
            choices[name] = add_choice(menu, group, f"{descriptor.purpose} ({name})", choose)
            choices[name].setToolTip(descriptor.title)
        return choices

    def train(self, model: ModelInfo, index: str | None = None, retrain: bool = False) -> None:
        """``model.bits`` is the number to ask the method for. By default it is for the index in
        use."""
        state, index = self._state, index or self._state.index
        # The subject index trains on the vectors that it has, and describes nothing.
        needed = descriptor_named(model.descriptor).pretrained if index == LOOK else None

        def go_on(has_labels: bool) -> None:
            if has_labels:
                start = partial(self._start, model, index, retrain)
                when_available(self._button.window(), state, [needed] if needed else [], start)
            else:
                self.labels_needed.emit(model, index)

        if state.library and METHODS[model.method].supervised:
            state.reader.ask("teachable", state.library.labels.can_teach, go_on)
        else:
            state.reader.drop("teachable")
            go_on(True)
        self._tick()

    def _start(self, model: ModelInfo, index: str, retrain: bool, prepare: Preparation) -> None:
        library = self._state.library
        if library is None:
            return

        def work(progress: ProgressCallback) -> ModelInfo:
            prepare(progress)
            recipe = (model.method, model.bits, model.descriptor)
            return library.train(*recipe, progress=progress, retrain=retrain, by=index)

        job = Job(learning_stage(model.method), work, partial(self._announce, index))
        if former := self._training.get(index):
            self._state.jobs.cancel(former.job)
        self._training[index] = _Training(job, model)
        self._state.jobs.start(job)
        self._tick()

    def _chosen(self) -> ModelInfo:
        index = self._state.index
        if training := self._training.get(index):
            return training.model
        return self._state.asked_model(index) or _DEFAULT

    def _choose_method(self, name: str) -> None:
        bits = self._last_bits.get((self._state.index, name), METHODS[name].default_bits)
        self.train(replace(self._chosen(), method=name, bits=bits))

    def _choose_bits(self, bits: int) -> None:
        self.train(replace(self._chosen(), bits=bits))

    def _choose_descriptor(self, name: str) -> None:
        self.train(replace(self._chosen(), descriptor=name))

    def _ask_for_bits(self) -> None:
        prompt = f"Detail kept of each image, from {MIN_BITS} to {MAX_BITS:,} bits:"
        bits, accepted = QInputDialog.getInt(
            self._button.window(), "Detail", prompt, self._chosen().bits, MIN_BITS, MAX_BITS
        )
        if accepted:
            self._choose_bits(bits)
        self._tick()

    def _announce(self, index: str, model: ModelInfo) -> None:
        how = " by subject" if index == SUBJECT else ""
        method = METHODS[model.method]
        name = f"“{method.plain_name}” ({method.acronym}, {model.bits:,} bits)"
        self._state.informed.emit(f"Searches{how} now use the method {name}.")

    def _follow_library(self) -> None:
        state, index = self._state, self._state.index
        self._training = {
            name: each for name, each in self._training.items() if each.job in state.jobs.pending
        }
        if active := state.asked_model(index):
            self._last_bits[index, active.method] = active.bits
        has_images = bool(state.overview and state.overview.status.images)
        for action in (*self._menu.actions(), *self.advanced.actions()):
            action.setEnabled(has_images)
        self._heading.setText(f"For {_PURPOSES[index]}")
        self._heading.setEnabled(False)
        self._heading.setVisible(state.subjects is not None)
        self._descriptor_menu.menuAction().setVisible(index == LOOK)
        self._button.setEnabled(has_images)
        self._name_button(state.model)
        self._tick()

    def _name_button(self, model: ModelInfo | None) -> None:
        text, tip = "Method", f"How pictures are compared for {_PURPOSES[self._state.index]}"
        if model:
            method = METHODS[model.method]
            text += f": {method.plain_name}"
            tip += f"\n{method.summary}\n{method.title}, {model.bits:,} bits"
        self._button.setText(text)
        self._button.setToolTip(tip)

    def _tick(self) -> None:
        model = self._chosen()
        self._lengths.get(model.bits, self._other_length).setChecked(True)
        for name, choice in self._methods.items():
            choice.setChecked(name == model.method)
        for name, choice in self._descriptors.items():
            choice.setChecked(name == model.descriptor)


def learner_for(model: ModelInfo) -> ModelInfo:
    """The model that learns from labels, in place of this one."""
    learner = next(each for each in METHODS.values() if each.supervised and not each.baseline)
    bits = model.bits if model.method == learner.name else learner.default_bits
    return ModelInfo(learner.name, bits, model.descriptor)


def _menu_entry(method: Method) -> str:
    """A baseline is chosen by those who know it, and so goes by its own name."""
    if method.baseline:
        return method.title
    needs = "Learns What You Mean" if method.supervised else "Needs No Labels"
    return f"{method.plain_name.title()}: {needs} ({method.acronym})"
