#!/bin/sh
# Builds the test plugin for Debian's LLVM 22, unless the file given is up to date.
set -eu
source=$(dirname "$0")/folds.cpp
plugin=$1
exec 9>"$plugin.lock"
flock 9
if [ ! -f "$plugin" ] || [ -n "$(find "$source" -newer "$plugin")" ]; then
  # shellcheck disable=SC2046
  clang++-22 $(llvm-config-22 --cxxflags) -O1 -g -fPIC -shared "$source" -o "$plugin"
fi
