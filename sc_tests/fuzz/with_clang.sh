#!/bin/sh
# Runs a compiler's command line with Clang, which has libFuzzer.
shift
exec ccache clang++-22 "$@"
