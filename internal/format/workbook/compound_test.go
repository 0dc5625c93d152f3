package workbook

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/uuid"

	"github.com/dtsrun/dtsrun/internal/spill"
)

// The largest stream needs more table sectors than the header can list.
func TestCompoundFileKeepsEveryEntry(t *testing.T) {
	filled := func(size int) content { return content{spanOf(bytes.Repeat([]byte("1234567"), size/7+1)[:size])} }
	root := &entry{name: "Root Entry", isStorage: true, class: uuid.MustParse("00020820-0102-0304-c000-000000000046"), children: []*entry{
		{name: "Empty"},
		{name: "Macros", isStorage: true, children: []*entry{{name: "dir", data: filled(65)}, {name: "Sheet1", data: filled(miniCutoff)}}},
		{name: "Workbook", data: filled(17 << 20)},
		{name: "\x05SummaryInformation", data: filled(miniCutoff - 1)},
	}}
	var file bytes.Buffer
	if err := writeCompound(&file, root); err != nil {
		t.Fatal(err)
	}
	read, err := readCompound(spanOf(file.Bytes()), span{}, &spill.Spool{Memory: 1 << 30})
	if err != nil || outline(read) != outline(root) {
		t.Errorf("it reads back differently: %v", err)
	}
}

func outline(e *entry) string {
	var data summary
	text := fmt.Sprint(e.name, e.isStorage, e.class, e.data.copyTo(&data), &data, "{")
	for _, child := range e.children {
		text += outline(child)
	}
	return text + "}"
}
