"""Sliders, in a real JupyterLab and in this process."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import matplotlib.pyplot as plt
import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from autograder.release.notebooks import KERNEL
from course.plots import sliders

LECTURE = """
import time
import matplotlib.pyplot as plt
from course.plots.sliders import slider
height, drawn = 2, []

def draw(n):
    drawn.append(n)
    with open("frames", "a") as log:
        print(time.time(), n, file=log)
    time.sleep(0.2)  # slower than the mouse
    plt.figure(figsize=(4, 2)).gca().bar([0], [height + n])

slider(draw, n=(range(60), 0), alt='One "bar" that grows with n.')
height = "reused"
"""


def test_a_reused_name_does_no_harm_and_changed_data_is_explained(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shown = []
    monkeypatch.setattr(sliders, "display", lambda output, **_: shown.append(output))
    plt.switch_backend("agg")
    notebook = {}
    exec(LECTURE.replace("height + n", "height + n + drawn[0]").replace("0.2", "0"), notebook)
    control, _, trouble, picture = shown[0].children
    first = bytes(picture.value)
    control.value = 7
    assert bytes(picture.value) != first and not trouble.value
    notebook["drawn"][0] = None
    control.value = 8
    assert "can't be drawn (TypeError" in trouble.value
    assert not plt.get_fignums()


@contextmanager
def jupyter_lab(folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    env = os.environ | dict.fromkeys(["JUPYTER_DATA_DIR", "IPYTHONDIR"], str(folder / ".home"))
    env["JUPYTER_NO_CONFIG"] = "1"  # or the server would load nbgrader, which no kit has
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=t", "--expose-app-in-browser", "--LabApp.news_url="),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/lab/tree/lecture.ipynb?token=t"
        finally:
            server.terminate()


def test_a_slider_follows_a_drag_and_outlives_its_kernel(browser, tmp_path):
    notebook = new_notebook(cells=[new_code_cell(LECTURE)], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, tmp_path / "lecture.ipynb")
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    still, live = page.locator(".slider-still img"), page.locator("img.widget-image")
    context = "window.jupyterapp?.shell.currentWidget?.context"
    kernel = f"{context}?.sessionContext.session?.kernel"

    with jupyter_lab(tmp_path) as address:
        page.goto(address)
        page.wait_for_function(f"{kernel}?.status == 'idle'", timeout=60_000)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(live).to_be_visible(timeout=30_000)
        expect(still).to_be_hidden()
        expect(page.get_by_role("img", name='One "bar" that grows with n.')).to_have_count(1)
        first = live.get_attribute("src")
        page.locator(".noUi-handle, .ui-slider-handle").hover()
        page.mouse.down()
        page.mouse.move(760, page.locator(".slider-container").bounding_box()["y"], steps=25)
        expect(live).not_to_have_attribute("src", first)  # before the button is let go
        page.mouse.up()
        released, log = time.time(), tmp_path / "frames"
        while " 59\n" not in log.read_text() and time.time() < released + 30:
            page.wait_for_timeout(50)
        frames = [line.split() for line in log.read_text().splitlines()]
        assert frames[-1][1] == "59"
        assert sum(float(began) > released for began, _ in frames) <= 2, frames  # no backlog

        warning = page.get_by_text("The kernel has stopped or restarted")
        expect(warning).to_be_hidden()
        page.evaluate(f"{context}.sessionContext.restartKernel()")
        expect(warning).to_be_visible(timeout=30_000)
        page.evaluate(f"{context}.save()")

        page.evaluate(f"{context}.sessionContext.shutdown()")  # so it reopens with a new kernel
        page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        expect(still).to_have_count(0)
        reopen = "jupyterapp.commands.execute('docmanager:open', {path: 'lecture.ipynb'})"
        page.evaluate(f"void {reopen}")
        error = page.get_by_text("model not found")
        expect(error).to_be_attached(timeout=60_000)
        expect(error).to_be_hidden()
        expect(page.get_by_alt_text('One "bar" that grows with n.')).to_be_visible()
        expect(page.get_by_text("its sliders need a running kernel")).to_be_visible()
