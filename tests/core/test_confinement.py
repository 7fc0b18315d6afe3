"""The quick test of a name must agree with resolving it."""

from itertools import product

from agentctx.core.confinement import confined, is_direct


def test_a_name_is_direct_only_if_it_resolves_to_itself(tmp_path):
    root = tmp_path.resolve()
    (root / "real").mkdir()
    (root / "file").touch()
    for folder in (root, root / "real"):
        (folder / "link").symlink_to(root / "real")
    plain, others = ["real", "file", "missing"], ["link", "..", "", ".GIT", "\0"]
    for parts in product(plain + others, repeat=2):
        name = "/".join(parts)
        if is_direct(root, name):
            assert confined(root, name) == root / name
        else:
            assert not set(parts) <= set(plain)
