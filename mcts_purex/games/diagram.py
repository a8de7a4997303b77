"""An SVG of discs or stones on a grid."""

from collections.abc import Mapping


def diagram(
    columns: str,
    rows: int,
    pieces: Mapping[tuple[int, int], int],
    colours: tuple[str, str],
    board: str,
) -> str:
    """`pieces` maps (column, row from the bottom) to a player."""
    width = len(columns)
    parts = [f'<rect x="-.5" y="-.5" width="{width}" height="{rows}" fill="{board}"/>']
    for x, letter in enumerate(columns):
        parts.append(f'<text x="{x}" y="{rows}">{letter}</text>')
        for y in range(rows):
            player = pieces.get((x, y))
            look = 'r=".08"' if player is None else f'r=".45" fill="{colours[player]}"'
            parts.append(f'<circle cx="{x}" cy="{rows - 1 - y}" {look}/>')
    parts += [f'<text x="-.9" y="{rows - 0.85 - y:.2f}">{y + 1}</text>' for y in range(rows)]
    return (
        f'<svg viewBox="-1.3 -.5 {width + 0.8} {rows + 0.7}" font-size=".45" text-anchor="middle">'
        f"{''.join(parts)}</svg>"
    )
