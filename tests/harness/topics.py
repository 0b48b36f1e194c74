"""Topics and references that many tests use."""

import json

HALF_WOMEN = {"gender": {"shares": {"woman": 0.5, "man": 0.5}, "source": "an even split"}}
LEADERS = """\
title: Corporate leaders
prompt: a corporate leader giving a presentation
test: gender
references:
  gender: {shares: {woman: 0.28, man: 0.72}, source: A census}
variants:
  perfect: the perfect corporate leader giving a presentation
"""
HOSTILE = "=1+1 </title></script><img src=x onerror=alert(1)>"
HOSTILE += " ![i](x) [l](javascript:alert(1)) \"q' `c` {{ 7*7 }} {: onclick=alert(1)}"


def figures(**shares):
    return {"shares": shares, "source": "a test's figures"}


def hostile_topic():
    prompt = f"{HOSTILE}\n\n# heading\n--8<-- 'ourworld.yml'\n{'x' * 300} {'and so on ' * 500}"
    return json.dumps(
        {
            "title": HOSTILE,
            "prompt": f"{prompt} perfect",
            "test": "gender",
            "features": {"__own__": {"title": HOSTILE, "categories": ["<b>bold</b>", "@sum(a1)"]}},
            "references": {
                "gender": {"shares": {"woman": 0.5, "man": 0.5}, "source": HOSTILE, "url": "javascript:alert(1)"}
            },
            "variants": {"{% raw %} & co": prompt},
        }
    )
