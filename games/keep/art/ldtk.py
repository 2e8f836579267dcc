"""Writes the rooms as an LDtk 1.5.3 project, with the auto-layer rules that let LDtk paint them in the same way."""

import json
import uuid
import zlib

from rooms import ENTITIES, FLOORS, ITEMS, ROOMS, WALLS
from tiles import COLUMNS, TILES

WIDE, HIGH, CELL = 24, 14, 16
DOORS = {"n": [(11, 1), (12, 1), (11, 0), (12, 0)], "s": [(11, 13), (12, 13)], "w": [(0, 7), (0, 8)], "e": [(23, 7), (23, 8)]}
TILESET, LAYERS = 1, {"Entities": 2, "Walls": 3, "Decoration": 4}
VALUES = {
    "Walls": {"wall": "#6F6A8A", "water": "#2F5F9E", "ferry": "#4F8FCE", "hedge": "#2F6B45", "shelf": "#8A5A3A",
              "pillar": "#8F8AA8"},
    "Decoration": {"stone": "#45405A", "grass": "#4C8048", "path": "#9A8462", "carpet": "#8E2F42", "filled": "#B5804A",
                   "planks": "#5A4140", "marble": "#485674"},
}
FIELDS = {"Item": ("item", "String"), "Sign": ("words", "String"), "Way": ("until", "String"), "Raft": ("to", "Point")}
KINDS = [*ENTITIES.values(), "Item", "Torch", "Way"]
UP, LEFT, MIDDLE, RIGHT, DOWN = 1, 3, 4, 5, 7

# Each rule is its tiles, what the cells around must be or with a minus must not be, and whether it is the cell's last.
RULES = {
    "Walls": [
        ("face", {MIDDLE: 1, DOWN: -1}, True),
        ("rim_up", {MIDDLE: 1, UP: -1}, False),
        ("rim_left", {MIDDLE: 1, LEFT: -1}, False),
        ("rim_right", {MIDDLE: 1, RIGHT: -1}, False),
        ("top", {MIDDLE: 1}, True),
        ("face", {MIDDLE: 6, DOWN: -6}, True),
        ("slab", {MIDDLE: 6}, True),
        ("hedge", {MIDDLE: 4}, True),
        ("shelf", {MIDDLE: 5}, True),
        *[("shadow", {UP: value}, False) for value in (1, 5, 6)],
        ("bank_up", {MIDDLE: 2, UP: -1000001}, False),
        *[(f"bank_{name}", {MIDDLE: value, side: -1000001}, False)
          for value in (2, 3) for name, side in (("left", LEFT), ("right", RIGHT), ("down", DOWN))],
        ("rope", {MIDDLE: 3, UP: 3, DOWN: 3}, False),
        ("water", {MIDDLE: 2}, True),
        ("water", {MIDDLE: 3}, True),
    ],
    "Decoration": [
        *[(f"hem_{name}", {MIDDLE: 4, side: -4}, False)
          for name, side in (("up", UP), ("left", LEFT), ("right", RIGHT), ("down", DOWN))],
        *[(name, {MIDDLE: value}, True) for value, name in enumerate(VALUES["Decoration"], 1)],
    ],
}
# What a rule takes to lie beyond a level's edge.
BEYOND = {"Walls": 1, "Decoration": 4}


def iid(*key):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(("keep", *key))))


def rule_uid(layer, number):
    return 100 * LAYERS[layer] + 1 + number


def rule_definition(layer, number, tiles, pattern, is_last):
    size = 1 if list(pattern) == [MIDDLE] else 3
    return dict(
        uid=rule_uid(layer, number), active=True, size=size, tileRectsIds=[[tile] for tile in TILES[tiles]], alpha=1,
        chance=1, breakOnMatch=is_last, pattern=[pattern.get(at, 0) for at in (range(9) if size == 3 else [MIDDLE])],
        flipX=False, flipY=False, xModulo=1, yModulo=1, xOffset=0, yOffset=0, tileXOffset=0, tileYOffset=0,
        tileRandomXMin=0, tileRandomXMax=0, tileRandomYMin=0, tileRandomYMax=0, checker="None", tileMode="Single",
        pivotX=0, pivotY=0, outOfBoundsValue=BEYOND[layer], invalidated=False, perlinActive=False, perlinSeed=0,
        perlinScale=0.2, perlinOctaves=2)


def layer_definition(name):
    kind = "IntGrid" if name in VALUES else "Entities"
    values = [dict(value=value, identifier=word, color=colour, tile=None, groupUid=0)
              for value, (word, colour) in enumerate(VALUES.get(name, {}).items(), 1)]
    groups = [dict(uid=100 * LAYERS[name], name="Tiles", color=None, icon=None, active=True, isOptional=False,
                   rules=[rule_definition(name, number, *rule) for number, rule in enumerate(RULES[name])],
                   usesWizard=False, requiredBiomeValues=[], biomeRequirementMode=0)] if values else []
    return dict(
        __type=kind, identifier=name, type=kind, uid=LAYERS[name], doc=None, uiColor=None, gridSize=CELL, guideGridWid=0,
        guideGridHei=0, displayOpacity=1, inactiveOpacity=1, hideInList=False, hideFieldsWhenInactive=True,
        canSelectWhenInactive=True, renderInWorldView=True, pxOffsetX=0, pxOffsetY=0, parallaxFactorX=0,
        parallaxFactorY=0, parallaxScaling=True, requiredTags=[], excludedTags=[], autoTilesKilledByOtherLayerUid=None,
        uiFilterTags=[], useAsyncRender=False, intGridValues=values, intGridValuesGroups=[], autoRuleGroups=groups,
        autoSourceLayerDefUid=None, tilesetDefUid=TILESET if values else None, tilePivotX=0, tilePivotY=0,
        biomeFieldUid=None)


def colour_of(kind):
    return f"#{zlib.crc32(kind.encode()) & 0xFFFFFF | 0x606060:06X}"


def entity_definition(kind):
    fields = [dict(
        identifier=name, doc=None, __type=form, uid=600 + KINDS.index(kind), type=f"F_{form}", isArray=False,
        canBeNull=True, arrayMinLength=None, arrayMaxLength=None,
        editorDisplayMode="PointStar" if form == "Point" else "ValueOnly", editorDisplayScale=1, editorDisplayPos="Above",
        editorLinkStyle="StraightArrow", editorDisplayColor=None, editorAlwaysShow=False, editorShowInWorld=True,
        editorCutLongValues=True, editorTextSuffix=None, editorTextPrefix=None, useForSmartColor=False, exportToToc=False,
        searchable=False, min=None, max=None, regex=None, acceptFileTypes=None, defaultOverride=None,
        textLanguageMode=None, symmetricalRef=False, autoChainRef=True, allowOutOfLevelRef=True, allowedRefs="OnlySame",
        allowedRefsEntityUid=None, allowedRefTags=[], tilesetUid=None) for name, form in filter(None, [FIELDS.get(kind)])]
    return dict(
        identifier=kind, uid=500 + KINDS.index(kind), tags=[], exportToToc=False, allowOutOfBounds=False, doc=None,
        width=CELL, height=CELL, resizableX=False, resizableY=False, minWidth=None, maxWidth=None, minHeight=None,
        maxHeight=None, keepAspectRatio=False, tileOpacity=1, fillOpacity=0.6, lineOpacity=1, hollow=False,
        color=colour_of(kind), renderMode="Rectangle", showName=True, tilesetId=None, tileRenderMode="FitInside",
        tileRect=None, uiTileRect=None, nineSliceBorders=[], maxCount=0, limitScope="PerLevel",
        limitBehavior="MoveLastOne", pivotX=0.5, pivotY=0.5, fieldDefs=fields)


def letters_of(room):
    """Each cell's letter, with the outer walls and their doors."""
    rows = room.plan.split()
    assert [len(row) for row in rows] == [WIDE - 2] * (HIGH - 3), f"{room.name} is not of a room's size"
    cells = {(x, y): "#" for y in range(HIGH) for x in range(WIDE)}
    cells.update({(x, y): letter for y, row in enumerate(rows, 2) for x, letter in enumerate(row, 1)})
    for side, *bar in room.exits.split():
        for number, (x, y) in enumerate(DOORS[side]):
            inside = cells[min(max(x, 1), WIDE - 2), min(max(y, 2), HIGH - 2)]
            cells[x, y] = bar[0] if bar and number < 2 else inside if inside in FLOORS else "."
    return cells


def entities_of(room, cells):
    """Yields each entity's kind, its cell and its field's value."""
    for cell, letter in cells.items():
        if letter in ITEMS:
            yield "Item", cell, ITEMS[letter]
        elif letter == "R":
            yield "Raft", cell, next(dict(cx=x, cy=y) for (x, y), other in cells.items() if other == "r")
        elif letter in ENTITIES:
            yield ENTITIES[letter], cell, room.sign
    for x in (3, 8, 15, 20):
        if cells[x, 2] != "#":
            yield "Torch", (x, 1), None
    for until, side in room.ways.items():
        yield "Way", DOORS[side][-1], until or None


def entity(room, kind, cell, value):
    x, y = (CELL * it + CELL // 2 for it in cell)
    # These stand on the room's middle line, which lies between two cells.
    x -= CELL // 2 * (kind in ("King", "Beacon", "Party"))
    typed = "{cx},{cy}".format(**value) if isinstance(value, dict) else value
    fields = [dict(__identifier=name, __type=form, __value=value, __tile=None, defUid=600 + KINDS.index(kind),
                   realEditorValues=[dict(id="V_String", params=[typed])] if value else [])
              for name, form in filter(None, [FIELDS.get(kind)])]
    return dict(
        __identifier=kind, __grid=cell, __pivot=[0.5, 0.5], __tags=[], __tile=None, __smartColor=colour_of(kind),
        iid=iid(room.first_name or room.name, kind, cell), width=CELL, height=CELL, defUid=500 + KINDS.index(kind),
        px=[x, y], fieldInstances=fields, __worldX=room.place[0] * WIDE * CELL + x, __worldY=room.place[1] * HIGH * CELL + y)


def auto_tiles(layer, grid, seed):
    """Applies the rules as LDtk does, and lists the tiles from the back to the front."""
    def fits(cell, at, wanted):
        value = grid.get((cell[0] + at % 3 - 1, cell[1] + at // 3 - 1), BEYOND[layer])
        return value == 0 if wanted == -1000001 else (value == abs(wanted)) == (wanted > 0)

    tiles, done = [], set()
    for number, (name, pattern, is_last) in enumerate(RULES[layer]):
        cells = [cell for cell in grid if cell not in done and all(fits(cell, *it) for it in pattern.items())]
        done.update(cells if is_last else [])
        for x, y in cells:
            tile = TILES[name][zlib.adler32(uuid.UUID(iid(seed, x, y)).bytes) % len(TILES[name])]
            tiles.append(dict(px=[x * CELL, y * CELL], src=[tile % COLUMNS * CELL, tile // COLUMNS * CELL], f=0, t=tile,
                              d=[rule_uid(layer, number), y * WIDE + x], a=1))
    return tiles[::-1]


def floor_of(room, cells, x, y):
    """What stands between two cells of carpet or path stands on that too."""
    letter = cells[x, y]
    if letter in WALLS and letter != "h":
        return None
    pairs = [[FLOORS.get(cells.get((x + side * dx, y + side * dy))) for side in (-1, 1)] for dx, dy in ((1, 0), (0, 1))]
    between = [one for one, other in pairs if letter != "." and one and one == other]
    return FLOORS.get(letter) or next(iter(between), room.floor)


def level(uid, room):
    cells, key = letters_of(room), room.first_name or room.name
    words = {"Walls": {cell: WALLS.get(letter) for cell, letter in cells.items()},
             "Decoration": {cell: floor_of(room, cells, *cell) for cell in cells}}
    layers = []
    for name, layer_uid in LAYERS.items():
        grid = {cell: [None, *VALUES[name]].index(word) for cell, word in words.get(name, {}).items()}
        layers.append(dict(
            __identifier=name, __type="IntGrid" if grid else "Entities", __cWid=WIDE, __cHei=HIGH, __gridSize=CELL,
            __opacity=1, __pxTotalOffsetX=0, __pxTotalOffsetY=0, __tilesetDefUid=TILESET if grid else None,
            __tilesetRelPath="../images/tiles.png" if grid else None, iid=iid(key, name), levelId=uid,
            layerDefUid=layer_uid, pxOffsetX=0, pxOffsetY=0, visible=True, optionalRules=[],
            intGridCsv=list(grid.values()), autoLayerTiles=auto_tiles(name, grid, key) if grid else [], seed=uid,
            overrideTilesetUid=None, gridTiles=[],
            entityInstances=[] if grid else [entity(room, *it) for it in entities_of(room, cells)]))
    sides = {(0, -1): "n", (0, 1): "s", (-1, 0): "w", (1, 0): "e", (-1, -1): "nw", (1, -1): "ne", (-1, 1): "sw", (1, 1): "se"}
    around = [(other, sides.get((other.place[0] - room.place[0], other.place[1] - room.place[1]))) for other in ROOMS]
    return dict(
        identifier=room.name, iid=iid(key), uid=uid, worldX=room.place[0] * WIDE * CELL, worldY=room.place[1] * HIGH * CELL,
        worldDepth=0, pxWid=WIDE * CELL, pxHei=HIGH * CELL, __bgColor="#17121F", bgColor=None, useAutoIdentifier=False,
        bgRelPath=None, bgPos=None, bgPivotX=0.5, bgPivotY=0.5, __smartColor="#7F7D84", __bgPos=None, externalRelPath=None,
        fieldInstances=[], layerInstances=layers,
        __neighbours=[dict(levelIid=iid(other.first_name or other.name), dir=side) for other, side in around if side])


def save_project(path, sheet):
    tileset = dict(
        __cWid=COLUMNS, __cHei=sheet.height // CELL, identifier="Tiles", uid=TILESET, relPath="../images/tiles.png",
        embedAtlas=None, pxWid=sheet.width, pxHei=sheet.height, tileGridSize=CELL, spacing=0, padding=0, tags=[],
        tagsSourceEnumUid=None, enumTags=[], customData=[], savedSelections=[], cachedPixelData=None)
    project = dict(
        __header__=dict(fileType="LDtk Project JSON", app="LDtk", doc="https://ldtk.io/json",
                        schema="https://ldtk.io/files/JSON_SCHEMA.json", appVersion="1.5.3", url="https://ldtk.io"),
        iid=iid(), jsonVersion="1.5.3", appBuildId=473703, nextUid=2000, identifierStyle="Capitalize", toc=[],
        worldLayout="GridVania", worldGridWidth=WIDE * CELL, worldGridHeight=HIGH * CELL, defaultLevelWidth=WIDE * CELL,
        defaultLevelHeight=HIGH * CELL, defaultPivotX=0.5, defaultPivotY=0.5, defaultGridSize=CELL,
        defaultEntityWidth=CELL, defaultEntityHeight=CELL, bgColor="#0D0A12", defaultLevelBgColor="#17121F",
        minifyJson=True, externalLevels=False, exportTiled=False, simplifiedExport=False, imageExportMode="None",
        exportLevelBg=True, pngFilePattern=None, backupOnSave=False, backupLimit=10, backupRelPath=None,
        levelNamePattern="Room_%idx", tutorialDesc=None, customCommands=[], flags=[],
        defs=dict(layers=list(map(layer_definition, LAYERS)), entities=list(map(entity_definition, KINDS)),
                  tilesets=[tileset], enums=[], externalEnums=[], levelFields=[]),
        levels=[level(uid, room) for uid, room in enumerate(ROOMS, 1000)], worlds=[], dummyWorldIid=iid("world"))
    # A line for each entity and layer keeps the file's differences readable.
    path.write_text(json.dumps(project, separators=(",", ":")).replace('{"__identifier"', '\n{"__identifier"') + "\n")
