from dalang.base.sandbox.registries import PUBLIC, registries

PYPROJECT = """
[project.urls]
home = "https://homepage.example"
[[tool.uv.index]]
url = "https://uv.example/simple"
[tool.other]
url = "https://other.example"
"""


def test_only_the_addresses_of_registries_are_taken(repo, tmp_path):
    repo.write(
        {
            "pyproject.toml": PYPROJECT,
            ".npmrc": "# https://comment.example\n@acme:registry=https://npm.example:8443/\n",
            "requirements-dev.txt": "-i https://me:pw@pip.example/\nx @ https://wheel.example/x\n",
        }
    )
    env = {
        "HOME": str(tmp_path),
        "GOPROXY": "https://go.example,direct",
        "API_URL": "https://api.example",
    }

    found = {host for host in registries(env, repo.path) if "example" in host}

    assert found == {"uv.example", "npm.example:8443", "pip.example", "go.example"}
    assert set(PUBLIC) <= set(registries(env, repo.path))
