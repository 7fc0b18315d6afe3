import pytest

from agentctx.reading.kinds import is_build_output

SOURCES = {"src/db.ts", "packages/ui/src/menu/item.tsx", "web/app.ts", "styles/site.scss"}


@pytest.mark.parametrize(
    "path",
    """dist/db.js dist/db.d.ts packages/ui/dist/index.mjs lib/db.js lib/esm/db.js out/src/db.js
    packages/ui/build/menu/item.js web/app.js web/app.js.map styles/site.css static/vue.min.js
    build/lib/tool/main.py target/debug/build/out.rs .next/server/page.js""".split(),
)
def test_what_a_build_made_is_build_output(path):
    assert is_build_output(path, SOURCES)


@pytest.mark.parametrize(
    "path",
    """src/db.ts lib/route.js build/webpack.base.js build/release.go cmd/dist/main.go
    torch/dist/normal.py types/db2.d.ts styles/print.css distance/a.js mylib/db.js""".split(),
)
def test_source_in_a_folder_of_such_a_name_is_not(path):
    assert not is_build_output(path, SOURCES)
