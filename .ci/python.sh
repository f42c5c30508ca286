# Activates a virtual environment that holds the Python tools, and installs them if needed.
tools="$PWD/target/tools"
[ -x "$tools/venv/bin/python" ] || python3 -m venv "$tools/venv"
export PATH="$tools/venv/bin:$PATH"
pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
