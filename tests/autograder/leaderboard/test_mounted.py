"""The leaderboard as a part of the course's site."""

import re
from urllib.parse import urljoin

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from autograder.competition import teams
from autograder.web.leaderboard.server import create_app

HOME = "http://testserver/competition/toy/"


def student_of(request):
    token = request.headers.get("Authorization", request.cookies.get("personal", ""))
    return token.partition("own-")[2] or None


@pytest.fixture
def client(board, tokens):
    site = FastAPI()
    site.mount("/competition/toy", create_app(board, student_of=student_of))
    return TestClient(site, base_url=HOME)


def test_a_student_acts_as_their_team_and_gets_one_on_first_use(board, client, tokens, entry):
    def send(token, right):
        headers = {"Authorization": f"Bearer {token}"}
        return client.post("api/entries", content=entry(right), headers=headers).json()

    assert send("own-student-c", 70)["left_today"] == 4
    assert send(tokens["student-d"], 71)["left_today"] == 3
    assert "needs your token" in send("mistyped", 72)["message"]
    client.cookies.set("personal", "own-late")
    page = client.get("team").text
    assert "5 of 5 entries left" in page and 'href="../../"' in page and "Sign out" not in page
    with board.transaction() as db:
        teams.join(db, "late", "student-c")
    assert "3 of 5 entries left" in client.get("team").text
    foreign = client.post("name", data={"name": "k"}, headers={"Sec-Fetch-Site": "same-site"})
    assert foreign.status_code == 401


def test_a_teams_token_signs_in_under_the_prefix_alone(client, tokens):
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    planted = client.post("sign-in", data={"token": tokens["student-a"]}, headers=elsewhere)
    assert planted.status_code == 401 and not client.cookies
    reply = client.post("sign-in", data={"token": tokens["student-a"]})
    assert reply.url == f"{HOME}team" and "5 of 5 entries left" in reply.text
    assert [cookie.path for cookie in client.cookies.jar] == ["/competition/toy"]
    assert client.post("sign-out").url == HOME and not client.cookies


@pytest.mark.parametrize("path", ["nothing", "team/a/b", "upload"])
def test_an_unknown_address_is_a_page_that_leads_back(client, path):
    reply = client.get(path)
    assert reply.status_code in (404, 405) and "no page at this address" in reply.text
    base = re.findall(r'<base href="(.*?)"', reply.text) or ["./"]
    assert urljoin(str(reply.url), base[0]) == HOME


def test_a_link_from_another_site_downloads_the_data(client):
    client.cookies.set("personal", "own-student-a")
    for destination, status in [("document", 200), ("image", 401)]:
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert client.get("data.zip", headers=headers).status_code == status
