"""PyInstaller's recipe for the double-click app. `python launch.py build` runs it."""

import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

root, work = Path(CONF["specpath"]), Path(CONF["workpath"])
sys.path.insert(0, str(root / "packaging"))

from bundle_contents import own_modules, pruned, strip_symbols, unused_modules
from bundle_icons import write_icons
from bundle_licences import write_licences

# stanli opens its runtime, and on Windows runs its compiler, by a path that no hook would find.
stan_runtime = Path(find_spec("stanli").origin).with_name("_bin")
stan_files = [path for path in stan_runtime.iterdir() if path.name != "stanc.exe"]  # a fallback
python_examples = (root / "resources" / "models").glob("*.py")  # which are read as text

analysis = Analysis(
    [str(root / "app" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=[*own_modules(root), "ziamath.fonts"],
    excludes=unused_modules(),
    binaries=[(str(path), "stanli/_bin") for path in stan_files],
    datas=[
        *collect_data_files("resources"),
        *collect_data_files("sim"),  # the grammar of Stan
        *collect_data_files("ziamath"),  # its font
        *collect_data_files("latex2mathml"),
        *((str(path), "resources/models") for path in python_examples),
        *copy_metadata("leapscope"),
    ],
    # The kernel cache is stamped with a hash of these packages' sources.
    module_collection_mode={"sim": "pyz+py", "samplers": "pyz+py"},
)
files = pruned(analysis.binaries, analysis.datas)
archive = PYZ(analysis.pure)
write_icons(root / "resources" / "icon.svg", work)
write_licences(work / "licences", files)


def executable(name, **options):
    return EXE(archive, analysis.scripts, name=name, exclude_binaries=True, **options)


def collect(*parts):
    return COLLECT(*parts, files, name="leapscope")


if sys.platform == "darwin":
    # A signed bundle cannot be added to afterwards.
    texts = (path for path in (work / "licences").rglob("*") if path.is_file())
    licences = [(str(path.relative_to(work)), str(path), "DATA") for path in texts]
    BUNDLE(
        collect(executable("leapscope", console=False), licences),
        name="Leapscope.app",
        icon=str(work / "leapscope.icns"),
        version=version("leapscope"),
        bundle_identifier="app.leapscope.Leapscope",
        info_plist={
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Leapscope scene",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": ["app.leapscope.scene"],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": "app.leapscope.scene",
                    "UTTypeDescription": "Leapscope scene",
                    "UTTypeConformsTo": ["public.json"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["leapscope"]},
                }
            ],
        },
    )
elif sys.platform == "win32":
    # A windowed program has no console to print to, so the commands get a twin that has.
    icon = str(work / "leapscope.ico")
    twins = (
        executable("leapscope", console=False, icon=icon),
        executable("leapscope-cli", icon=icon),
    )
    folder = Path(collect(*twins).name)
    shutil.copytree(work / "licences", folder / "licences")
    shutil.copy(root / "packaging" / "add-to-menu.cmd", folder)
else:
    folder = Path(collect(executable("leapscope")).name)
    strip_symbols(folder / "_internal")
    shutil.copytree(work / "licences", folder / "licences")
    shutil.copy(root / "resources" / "icon.svg", folder / "leapscope.svg")
    shutil.copy(root / "resources" / "leapscope.desktop", folder)
    shutil.copy(root / "packaging" / "add-to-menu", folder)
    shutil.copy(root / "packaging" / "leapscope-scene.xml", folder)
print(f"Built the app in {CONF['distpath']}")
