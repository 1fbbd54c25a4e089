# Unless it is named, the study is the one that ran last; but `all`, `reuse` and `verify` mean full, and `clean` quick.
STUDY = $(shell cat outputs/last-study 2>/dev/null || echo quick)
NOTEBOOKS =
LANGUAGES =
export STUDY NOTEBOOKS LANGUAGES

# The report's settings are taken as typed, dollar signs and all, and reach it through the environment alone.
$(foreach name,TEXT GENERAL TOKENIZERS TEXT_LANGUAGE COLUMN CONFIRM,$(eval override export $(name) := $$(value $(name))))

# An active conda environment made from environment.yml is used as it is; otherwise .venv is built.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/tokstudy)),)
PYTHON = $(CONDA_PREFIX)/bin/python
else
PYTHON = .venv/bin/python
endif
-include python.mk
ENV = $(if $(filter .venv/bin/python,$(PYTHON)),.venv/installed)

TOKSTUDY = "$(PYTHON)" -m tokstudy
OUT = outputs/$(STUDY)
SOURCES = notebooks/pipeline.yml $(wildcard notebooks/*.csv notebooks/tasks/*) \
	$(shell find lib -type f ! -path '*/__pycache__/*' ! -path '*.egg-info/*' 2>/dev/null)
GIVEN = $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))

define run
@$(TOKSTUDY) plan "$$STUDY" --notebooks "$$NOTEBOOKS" --languages "$$LANGUAGES" --variables "$(GIVEN)" $1
@$(MAKE) --silent --no-print-directory --file Makefile --file $(OUT)/plan.mk STUDY=$(STUDY) $(OUT)/site/index.html
@echo "Open $(OUT)/site/index.html"
endef

.DELETE_ON_ERROR:
.PHONY: help quick all reuse report data site publish verify lab test lint bench env clean

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "  make %-8s %s\n", $$1, $$2}'

quick: ## run the quick study and render it
	@$(MAKE) --no-print-directory all STUDY=quick

all: STUDY = full
all: $(ENV) ## run notebooks/studies/<STUDY>.yml (full); NOTEBOOKS="03 04" or LANGUAGES="fi hu" runs a part
	$(call run,--whole)

reuse: STUDY = full
reuse: $(ENV) ## start from the published results; then only what you edit, or name as for `all`, is run
	@$(TOKSTUDY) reuse "$$STUDY"
	$(call run,$(if $(LANGUAGES),--whole))

report: $(ENV) ## recommend a tokenizer for TEXT=path; also GENERAL=, TOKENIZERS=, TEXT_LANGUAGE=, COLUMN=, CONFIRM=1
	@$(TOKSTUDY) report --variables "$(GIVEN)"

data: $(ENV) ## download the pinned sources to data/raw; a study also fetches those that it needs
	@$(TOKSTUDY) data

site: $(ENV) ## render the last study, first rerunning what is out of date; STUDY=published reruns nothing
ifeq ($(STUDY),published)
	@$(TOKSTUDY) published-site
	@echo "Open $(OUT)/site/index.html"
else
	$(call run)
endif

publish: site ## copy the tables, figures and executed notebooks to outputs/published
	@$(TOKSTUDY) publish "$$STUDY"

verify: STUDY = full
verify: $(ENV) ## compare what has run of STUDY (full) with outputs/published, and list what differs
	@$(TOKSTUDY) verify "$$STUDY" --notebooks "$$NOTEBOOKS" --languages "$$LANGUAGES"

lab: $(ENV) ## open the notebooks in JupyterLab
	"$(PYTHON)" -m jupyterlab notebooks

clean: STUDY = quick
clean: $(ENV) ## delete the outputs and the cache of STUDY (quick)
	@$(TOKSTUDY) clean "$$STUDY"

# Only for the package's own source.
BENCH =
PINS = $(addprefix --constraint ,$(wildcard outputs/published/requirements.txt))

test: $(ENV) ## run the tests
	"$(PYTHON)" -m pytest

lint: $(ENV) ## run ruff and mypy
	"$(PYTHON)" -m ruff check .
	"$(PYTHON)" -m ruff format --check .
	"$(PYTHON)" -m mypy

bench: $(ENV) ## time each stage against its peer; BENCH=models picks one
	"$(PYTHON)" -m pip install --quiet $(PINS) --editable '.[bench]'
	"$(PYTHON)" -m bench $(BENCH)

env: $(ENV) ## build the environment in .venv, with the published versions

.venv/installed: pyproject.toml
	test -x .venv/bin/pip || "$$(command -v python3.11 || command -v python3)" -m venv .venv
	.venv/bin/python -m pip install $(PINS) --editable '.[test]'
	touch $@
# End.

# An executed notebook stands for all that it writes. plan.mk adds which notebooks each one needs.
$(OUT)/notebooks/%.ipynb: notebooks/%.ipynb notebooks/studies/$(STUDY).yml $(SOURCES) $(ENV)
	$(TOKSTUDY) execute $(STUDY) $*

$(OUT)/site/index.html:
	$(TOKSTUDY) site $(STUDY)
