"""The Method menu: the hashing method, its code length and its descriptor."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, descriptor_named
from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import add_choice, add_command, add_menu
from imagehash_app.gui.models.model_offer import Preparation, when_available
from imagehash_app.gui.state import AppState
from imagehash_app.hashing import DEFAULT_METHOD, MAX_BITS, METHODS, MIN_BITS
from imagehash_app.progress import ProgressCallback
from imagehash_app.records import ModelInfo

_USUAL_BITS = (16, 32, 64, 128, 256, 512, 1024)
_DEFAULT = ModelInfo(DEFAULT_METHOD, METHODS[DEFAULT_METHOD].default_bits, DEFAULT_DESCRIPTOR)


class MethodController(QObject):
    """The ticks follow the model being trained, and go back if that fails or is cancelled."""

    def __init__(self, state: AppState, menu: QMenu, button: QPushButton) -> None:
        super().__init__(state)
        self._state, self._menu, self._button = state, menu, button
        self._training: tuple[Job, ModelInfo] | None = None
        self._last_bits: dict[str, int] = {}
        self._methods = self._add_methods()
        menu.addSeparator()
        self._lengths, self._other_length = self._add_lengths()
        self._descriptors = self._add_descriptors()
        menu.addSeparator()
        add_command(menu, "&Retrain", lambda: self.train(self._chosen(), retrain=True))
        state.library_changed.connect(self._last_bits.clear)
        state.library_changed.connect(self._follow_library)
        state.overview_changed.connect(self._follow_library)
        self._follow_library()

    def _add_methods(self) -> dict[str, QAction]:
        group, choices = QActionGroup(self), {}
        baselines: QMenu | None = None
        methods = sorted(METHODS.values(), key=lambda method: method.baseline)
        for number, method in enumerate(methods, 1):
            if method.baseline and baselines is None:
                baselines = add_menu(self._menu, "&Baselines")
            keys = [] if method.baseline else [f"Ctrl+{number}"]
            choose = partial(self._choose_method, method.name)
            choice = add_choice(baselines or self._menu, group, method.title, choose, *keys)
            choice.setToolTip(method.summary)
            choices[method.name] = choice
        return choices

    def _add_lengths(self) -> tuple[dict[int, QAction], QAction]:
        menu, group = add_menu(self._menu, "Code &Length"), QActionGroup(self)
        usual = {
            bits: add_choice(menu, group, f"{bits:,} bits", partial(self._choose_bits, bits))
            for bits in _USUAL_BITS
        }
        return usual, add_choice(menu, group, "&Other…", self._ask_for_bits)

    def _add_descriptors(self) -> dict[str, QAction]:
        menu, group = add_menu(self._menu, "&Descriptor"), QActionGroup(self)
        return {
            name: add_choice(menu, group, descriptor.title, partial(self._choose_descriptor, name))
            for name, descriptor in DESCRIPTORS.items()
        }

    def train(self, model: ModelInfo, retrain: bool = False) -> None:
        """``model.bits`` is the number to ask the method for."""
        needed = descriptor_named(model.descriptor).pretrained
        when_available(
            self._button.window(), self._state, needed, partial(self._start, model, retrain)
        )
        self._tick()

    def _start(self, model: ModelInfo, retrain: bool, prepare: Preparation) -> None:
        library = self._state.library
        if library is None:
            return

        def work(progress: ProgressCallback) -> ModelInfo:
            prepare(progress)
            return library.train(
                model.method, model.bits, model.descriptor, progress=progress, retrain=retrain
            )

        job = Job(f"Training {model.method.upper()}", work, self._announce)
        if self._training:
            self._state.jobs.cancel(self._training[0])
        self._training = (job, model)
        self._state.jobs.start(job)
        self._tick()

    def _chosen(self) -> ModelInfo:
        return self._training[1] if self._training else self._active() or _DEFAULT

    def _active(self) -> ModelInfo | None:
        """The active model as it was asked for, without any bits that were joined to it."""
        model, overview = self._state.model, self._state.overview
        if model and overview and overview.status.requested_bits:
            return replace(model, bits=overview.status.requested_bits)
        return model

    def _choose_method(self, name: str) -> None:
        bits = self._last_bits.get(name, METHODS[name].default_bits)
        self.train(replace(self._chosen(), method=name, bits=bits))

    def _choose_bits(self, bits: int) -> None:
        self.train(replace(self._chosen(), bits=bits))

    def _choose_descriptor(self, name: str) -> None:
        self.train(replace(self._chosen(), descriptor=name))

    def _ask_for_bits(self) -> None:
        prompt = f"Bits in each code, from {MIN_BITS} to {MAX_BITS:,}:"
        bits, accepted = QInputDialog.getInt(
            self._button.window(), "Code Length", prompt, self._chosen().bits, MIN_BITS, MAX_BITS
        )
        if accepted:
            self._choose_bits(bits)
        self._tick()

    def _announce(self, model: ModelInfo) -> None:
        self._state.informed.emit(f"Now searching with {_short_name(model)}.")

    def _follow_library(self) -> None:
        state = self._state
        if self._training and self._training[0] not in state.jobs.pending:
            self._training = None
        if active := self._active():
            self._last_bits[active.method] = active.bits
        has_images = bool(state.overview and state.overview.status.images)
        for action in self._menu.actions():
            action.setEnabled(has_images)
        self._button.setEnabled(has_images)
        self._button.setText(_short_name(state.model) if state.model else "Method")
        self._tick()

    def _tick(self) -> None:
        model = self._chosen()
        self._lengths.get(model.bits, self._other_length).setChecked(True)
        for name, choice in self._methods.items():
            choice.setChecked(name == model.method)
        for name, choice in self._descriptors.items():
            choice.setChecked(name == model.descriptor)


def _short_name(model: ModelInfo) -> str:
    return f"{model.method.upper()} · {model.bits:,} bits"
