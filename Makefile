# WORKSPACE is the folder whose traces and goldens are meant. It defaults to PAPAYU_WORKSPACE, else this checkout.
# The values reach the shell as variables, so that spaces and quotes in them do no harm.
export WORKSPACE TRACE_ID
PAPAYU = node dist/papayu.js $${WORKSPACE:+-C "$$WORKSPACE"}

.PHONY: help golden test-protocol test-all command

help:
	@echo 'make golden [TRACE_ID=id] [WORKSPACE=dir]  save a run as a golden (default: the newest)'
	@echo 'make test-protocol [WORKSPACE=dir]         test the goldens'
	@echo 'make test-all                              run every test of the project'

golden: command
	@$(PAPAYU) golden save $${TRACE_ID:+"$$TRACE_ID"}

test-protocol: command
	@$(PAPAYU) golden test

test-all:
	npm test

# Both steps do nothing when nothing has changed.
command:
	@npm run --silent ensure-installed
	@node scripts/build.mjs cli
