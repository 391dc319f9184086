// The report's style sheet. Orange is kept for hitches and their causes, and is darker than every
// other bar, so that they stand out to colour-blind eyes too.
#pragma once

#include <string_view>

namespace frameledger::analysis {

inline constexpr std::string_view report_style = R"css(
:root{color-scheme:light dark;--page:#f3f4f7;--card:#fff;--ink:#1b1f27;--soft:#59616f;--rule:#dfe2e8;--well:#f1f3f7;
--accent:#0b66a8;--bad:#c43e00;--on-bad:#fff;--good:#00705a;--warn:#fff4d6;--longest:#e6e9ef;--stripe:#fff9;
--work:#a9cdf2;--marked:#5a9be0;--gpu:#c7b3f2;--gpu-frame:#e2d9f7;--wait:#b9d8dc;--present:#a5dcc3;--call:#f3d98a;--submit:#efb6d3;--end:#d5e08f}
@media(prefers-color-scheme:dark){:root{--page:#101318;--card:#1a1e26;--ink:#eceef2;--soft:#a0a8b6;--rule:#323844;--well:#222733;
--accent:#6cbcf0;--bad:#ff9152;--on-bad:#1b1f27;--good:#45cfa8;--warn:#332b14;--longest:#303643;--stripe:#0004;
--work:#2f5680;--marked:#286bc4;--gpu:#65509f;--gpu-frame:#40375f;--wait:#3d5f68;--present:#2b6b54;--call:#78621f;--submit:#86446a;--end:#5c682a}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:15px/1.45 system-ui,sans-serif}
main{max-width:1080px;margin:0 auto;padding:10px 12px 32px}
section{background:var(--card);border:1px solid var(--rule);border-radius:10px;margin:0 0 10px;padding:14px 20px;scroll-margin:10px}
h1,h2,p,li,summary{margin:0;overflow-wrap:anywhere}
h1{font-size:26px;line-height:1.2;margin:2px 0 6px}
h2{font-size:17px;margin-bottom:6px}
h2.part{margin:24px 4px 8px;font-size:20px}
a{color:var(--accent)}
small,.note,figcaption,.source{color:var(--soft);font-size:13px;font-weight:400}
.note,.note p+p{margin-top:8px}
.source{margin:6px 0 0}
main>.source{margin:0 4px 8px}
.verdict{border-top:4px solid var(--accent)}
.verdict.bad{border-top-color:var(--bad)}
.verdict p+p{margin-top:4px}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(92px,1fr));gap:6px 12px;margin:10px 0 0;
padding-top:10px;border-top:1px solid var(--rule)}
.tiles+*{margin-top:10px}
.tiles dt{color:var(--soft);font-size:13px}
.tiles dd{margin:0;font-size:19px;font-weight:600;white-space:nowrap}
.causes{list-style:none;margin:10px 0 0;padding:0}
.causes a,.finding h2{display:flex;gap:9px;align-items:baseline;color:inherit;text-decoration:none}
.causes a{padding:4px 6px;margin:0 -6px;border-radius:6px}
.causes a:hover{background:var(--well)}
.causes strong+small,.finding h2 small{display:inline-block;font-size:14px}
.causes strong,.finding h2 strong{margin-right:6px}
.lost{margin-left:auto;white-space:nowrap}
.number{flex:none;width:22px;border-radius:11px;font:700 13px/22px system-ui,sans-serif;text-align:center;background:var(--soft);color:var(--card)}
.number.hitch,mark{background:var(--bad);color:var(--on-bad)}
mark{padding:1px 5px;border-radius:3px;font-weight:600}
.finding:target{outline:2px solid var(--accent)}
.finding>p,details>div>p{font-size:14px}
.warnings{background:var(--warn);font-size:14px;padding-block:10px}
.warnings h2{font-size:14px;margin:0}
.warnings ul{margin:0;padding-left:20px}
summary{cursor:pointer;padding:5px 0}
details+details{border-top:1px solid var(--rule)}
details[open]{padding-bottom:12px}
details>div{scroll-margin:48px}
.scroll{overflow-x:auto}
table{border-collapse:collapse;width:100%;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:4px 0 4px 16px;text-align:right;white-space:nowrap}
th{color:var(--soft);font-weight:500}
tbody tr{border-top:1px solid var(--rule)}
.text{text-align:left}
td.text{white-space:normal}
th:first-child,td:first-child{padding-left:0}
td:first-child{white-space:normal;overflow-wrap:break-word;max-width:24em}
tr.bad{color:var(--bad);font-weight:600}
tr.good{color:var(--good)}
.graphs{table-layout:fixed}
.graphs td{padding-block:2px}
.graphs td:first-child{background:linear-gradient(var(--longest) 0 0) 0 50%/var(--part) 20px no-repeat}
.graphs thead th:first-child{width:34%;white-space:normal}
.graphs th:nth-child(n+3){width:5em}
.graphs tbody th{color:var(--ink);font-weight:600;padding-top:10px;overflow:hidden;text-overflow:ellipsis}
.graph{display:block;width:100%;height:24px;--colour:#3d86d1}
.graph.gpu{--colour:#8f6fdc}
.graph path{opacity:.6}
.graph .peak{opacity:.3}
figure{margin:0}
.plot,.flags{display:block;width:calc(100% - 40px);margin-left:40px}
svg{overflow:visible}
svg text{fill:var(--soft);font-size:12px}
.grid{stroke:var(--ink);opacity:.14}
line.axis{stroke:var(--soft)}
path{fill:var(--colour,inherit)}
path.line{fill:none;stroke:var(--ink);stroke-width:1.2;opacity:.75;vector-effect:non-scaling-stroke}
.spike,.badge{fill:var(--soft)}
.spike line{stroke:var(--soft);stroke-width:1.5}
.spike.hitch,.badge.hitch{fill:var(--bad)}
.spike.hitch line{stroke:var(--bad)}
.tie{stroke:var(--soft);stroke-dasharray:2 2;pointer-events:none}
.badge text{fill:var(--card);font-size:11px;font-weight:700;text-anchor:middle}
.reach{fill:transparent}
a.spike:hover .reach{stroke:var(--ink)}
.flag{stroke:var(--accent);stroke-dasharray:3 3}
.flags{position:relative;height:18px;font-size:12px;font-weight:600;line-height:18px;color:var(--accent)}
.flags span{position:absolute;overflow:hidden;white-space:nowrap;text-overflow:ellipsis}
.flags .after{border-left:2px solid;text-indent:4px;margin-left:-1px}
.flags .before{border-right:2px solid;padding-right:4px;margin-right:-1px}
.legend{display:flex;flex-wrap:wrap;gap:0 14px;font-size:13px;margin:4px 0 0;color:var(--soft)}
.legend i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px;background:var(--colour)}
.legend i.line{height:2px;vertical-align:middle;background:var(--ink)}
.legend i.dot{border-radius:6px;background:var(--bad)}
.outside,.scope,.interval{--colour:var(--work)}.prepare{--colour:var(--marked)}
.texture,.pipeline,.allocate,.runnable{--colour:var(--call)}.end{--colour:var(--end)}.submit{--colour:var(--submit)}
.present{--colour:var(--present)}.wait,.thread_wait,.sleep{--colour:var(--wait)}
.longest{--colour:var(--longest)}.gpu{--colour:var(--gpu)}.gpu-frame{--colour:var(--gpu-frame)}.gap{--colour:transparent}
.track.axis>span{line-height:26px}
.timeline,.flame{margin-top:8px}
.flame+table{margin-top:12px}
.track{display:grid;grid-template-columns:120px minmax(0,1fr);gap:0 8px;margin-bottom:4px;font-size:13px}
.track>span{color:var(--soft);line-height:22px;text-align:right;overflow:hidden;white-space:nowrap;text-overflow:ellipsis}
.track svg{width:100%}
.track.axis{margin:0}
.frames{display:flex;justify-content:space-between;gap:16px}
.frames strong{white-space:nowrap}
.frames span+span{text-align:right}
.lanes{position:relative;height:calc(var(--lanes)*22px)}
.lanes u{position:absolute;height:100%;background:var(--well)}
.lanes div{position:absolute;top:calc(var(--lane)*22px);height:21px;min-width:1px;overflow:hidden;border-radius:2px;
background-color:var(--colour);box-shadow:-1px 0 var(--card);font-size:12px;line-height:21px;container-type:inline-size}
.lanes span{float:left;max-width:100%;padding-left:4px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis}
.lanes span+span{max-width:none;padding:0 3px 0 7px}
@container(max-width:30px){.lanes span{display:none}}
.lanes :is(.wait,.thread_wait,.sleep){background-image:repeating-linear-gradient(135deg,var(--stripe) 0 2px,transparent 2px 7px)}
.lanes .many{background-image:repeating-linear-gradient(90deg,transparent 0 3px,var(--stripe) 3px 4px)}
.lanes .from-before{border-left:2px dotted var(--ink)}
.lanes .goes-on{border-right:2px dotted var(--ink)}
.lanes .gap{color:var(--soft);font-style:italic}
.lanes .culprit{background:var(--bad);color:var(--on-bad);font-weight:700;min-width:3px;z-index:1}
.lanes .usual{outline:2px solid var(--bad);outline-offset:-2px;min-width:3px;z-index:1}
@media(max-width:600px){main{padding-inline:6px}section{padding:12px}h1{font-size:21px}h2{font-size:15px}
th,td{padding-left:8px}table{font-size:13px}.tiles dd{font-size:17px}.lost{display:none}
.graphs th:nth-child(n+3){width:4em}td.text{overflow-wrap:anywhere}
.wide,.wide>*{display:block}.wide tr{display:flex;flex-wrap:wrap;gap:0 12px;padding:4px 0}.wide :is(th,td){padding:0}
.wide th+th,.wide td:empty{display:none}.wide td:first-child{flex:0 0 100%;max-width:100%;font-weight:600}
[data-head]::before{content:attr(data-head) " ";color:var(--soft);font-weight:400}
.track{grid-template-columns:minmax(0,1fr);margin-bottom:2px}.track>span{text-align:left;line-height:18px;font-size:12px}
.track.axis>span{order:1;text-align:right}}
)css";

}  // namespace frameledger::analysis
