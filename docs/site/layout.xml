<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title="Overview"/>
    <tab type="pages" visible="yes" title="Book, course and manual" intro=""/>
    <tab type="namespacelist" visible="yes" title="Namespaces" intro="Those named impl, detail, native and formulas are internal, and may change in any release."/>
    <tab type="classlist" visible="yes" title="Classes" intro=""/>
    <tab type="filelist" visible="yes" title="Source" intro="The source, and under generated/ what the build writes from the two YAML files."/>
  </navindex>
</doxygenlayout>
