// The report's style sheet. The colours are Okabe and Ito's, which colour-blind eyes tell apart.
#pragma once

#include <string_view>

namespace frameledger::analysis {

inline constexpr std::string_view report_style = R"css(
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b1f27;--soft:#59616f;--rule:#dfe2e8;
--accent:#0072b2;--bad:#b84a00;--good:#00705a;--warn:#fff4d6;--longest:#d5d9e0;--wait:#a8d8f3;--other:#f6dca4}
@media(prefers-color-scheme:dark){:root{--page:#101318;--card:#1a1e26;--ink:#e8eaee;--soft:#a0a8b6;
--rule:#323844;--accent:#56b4e9;--bad:#ff9a57;--good:#45cfa8;--warn:#3a3116;--longest:#444b59;--wait:#6fb1d8;--other:#a8935f}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:15px/1.5 system-ui,sans-serif}
main{max-width:980px;margin:0 auto;padding:16px 12px 32px}
section{background:var(--card);border:1px solid var(--rule);border-radius:10px;margin:0 0 14px;padding:16px 20px}
h1,h2,h3,p,li{margin:0;overflow-wrap:anywhere}
h1{font-size:28px;line-height:1.2;margin:4px 0 8px}
h2{font-size:17px;margin-bottom:8px}
h3{font-size:14px;margin:10px 0 6px}
small,.note,figcaption,.source{color:var(--soft);font-size:13px;font-weight:400}
.note{margin-top:8px}
.verdict{border-top:4px solid var(--accent)}
.verdict.bad{border-top-color:var(--bad)}
.verdict p+p{margin-top:4px}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(96px,1fr));gap:10px 16px;margin:14px 0 10px;
padding-top:12px;border-top:1px solid var(--rule)}
.tiles dt{color:var(--soft);font-size:13px}
.tiles dd{margin:0;font-size:22px;font-weight:600;white-space:nowrap}
.warnings{background:var(--warn)}
.warnings ul{margin:0;padding-left:20px}
.scroll{overflow-x:auto}
table{border-collapse:collapse;width:100%;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:4px 0 4px 16px;text-align:right;white-space:nowrap}
th{color:var(--soft);font-weight:500}
tbody tr{border-top:1px solid var(--rule)}
.text{text-align:left}
th:first-child,td:first-child{padding-left:0}
td:first-child{white-space:normal;overflow-wrap:break-word;max-width:24em}
tr.bad{color:var(--bad);font-weight:600}
tr.good{color:var(--good)}
figure{margin:0 0 8px}
.plot{display:block;width:calc(100% - 44px);margin-left:44px;overflow:visible}
svg text{fill:var(--soft);font-size:12px}
.grid{stroke:var(--ink);opacity:.14}
.axis{stroke:var(--soft)}
path.line{fill:none;stroke:var(--ink);stroke-width:1.5;vector-effect:non-scaling-stroke}
.spike{stroke:var(--soft);stroke-width:1.5;fill:var(--soft)}
.legend{display:flex;flex-wrap:wrap;gap:2px 14px;font-size:13px;margin:6px 0 2px}
.legend i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px;background:var(--colour)}
.legend i.line{height:2px;vertical-align:middle;background:var(--ink)}
.outside{--colour:#9aa0aa}.texture{--colour:#f0e442}.prepare,.interval{--colour:#0072b2;--on:#fff}
.end{--colour:#cc79a7}.submit{--colour:#d55e00}.present{--colour:#009e73}.wait{--colour:var(--wait)}
.longest{--colour:var(--longest)}.gpu{--colour:#e69f00}.other{--colour:var(--other)}
path,rect{fill:var(--colour,inherit)}
.bar rect{stroke:var(--card)}
.bar text{fill:var(--on,#000)}
.bars{display:grid;grid-template-columns:fit-content(35%) minmax(0,1fr) auto;gap:3px 12px;align-items:center;font-size:14px}
.bars svg{width:100%}
.bars span{overflow:hidden;text-overflow:ellipsis;white-space:nowrap;font-variant-numeric:tabular-nums}
@media(max-width:600px){section{padding:12px}h1{font-size:23px}th,td{padding-left:10px}table{font-size:13px}
.tiles dd{font-size:18px}}
)css";

}  // namespace frameledger::analysis
