# Each target installs what it needs into .venv, by install.py. `make setup GPU=1` takes torch for NVIDIA cards.
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
PROCESSES ?= 2
MARKED := not slow
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
EVERYTHING := $(VENV)/installed-$(if $(filter-out 0,$(GPU)),gpu,all)
DEBIAN_PACKAGES := xvfb xauth libgl1 libgl1-mesa-dri libglx-mesa0 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 \
	fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 \
	libxcb-render-util0 libxcb-shape0 libxcb-xinerama0

ifeq ($(shell uname -s)$(DISPLAY)$(WAYLAND_DISPLAY),Linux)
SCREEN := xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24"
endif

# Python saves each module's bytecode at its first import. If your shell forbids that, we save it all afterwards.
ifdef PYTHONDONTWRITEBYTECODE
COMPILE := @echo "Compiling, so that later starts are quick"; \
	$(BIN)/python -m compileall -qq -j0 -x '/tests/' src $(VENV) || true
unexport PYTHONDONTWRITEBYTECODE
endif

.PHONY: setup demo test test-all lint system-packages

setup: system-packages $(EVERYTHING)
	$(COMPILE)

# The answers are printed before napari is installed. The second run finds the bank built, and opens it.
demo: $(VENV)/installed-terminal
	$(BIN)/slidebank demo $(ARGS) --no-window
ifeq ($(SCREEN)$(filter --no-window,$(ARGS)),)
	$(MAKE) --no-print-directory system-packages $(VENV)/installed-window
	$(BIN)/slidebank demo $(ARGS) >/dev/null
endif
	$(COMPILE)

test: system-packages $(EVERYTHING)
	OMP_NUM_THREADS=1 $(SCREEN) $(BIN)/python -m pytest --numprocesses $(PROCESSES) --dist worksteal -m '$(MARKED)' $(ARGS)

test-all: MARKED :=
test-all: test

lint: $(EVERYTHING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed-%: pyproject.toml constraints.txt install.py
	$(PYTHON) install.py $* $(VENV)

# Qt's libraries and a virtual screen. A package also counts where another provides it, as libglib2.0-0t64 does.
system-packages:
	@if command -v dpkg-query >/dev/null; then \
		have=$$(dpkg-query -W -f '$${db:Status-Status} $${Package} $${Provides}\n' | grep '^installed' | tr ', ' '\n\n'); \
		missing=$$(for name in $(DEBIAN_PACKAGES); do echo "$$have" | grep -qxF $$name || printf ' %s' $$name; done); \
		if [ -z "$$missing" ]; then :; \
		elif [ "$$(id -u)" = 0 ]; then \
			apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
		else echo "napari's window needs system packages. Run: sudo apt-get install$$missing"; fi; \
	elif [ -n '$(SCREEN)' ] && ! command -v xvfb-run >/dev/null; then \
		echo "Without a display the tests need Xvfb. On Fedora, run: sudo dnf install xorg-x11-server-Xvfb mesa-dri-drivers xcb-util-cursor"; \
	fi
