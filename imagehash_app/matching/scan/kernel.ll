; The scan, in LLVM's language. kernel.py compiles it for the processor at hand, and LLVM turns
; each operation on a tile of 32 rows into that processor's vector instructions.

; One word of a comparison: where it lies in a tile, the query's bits, and those that count.
%Term = type { i64, i64, i64 }

; What one thread has found so far. `tally` counts the found rows at each distance, and `kept`
; those of them within `limit`, which is the k-th smallest distance once there are k.
%Finds = type { i64, i64, i64, ptr, ptr }  ; limit, kept, count, tally, keys

; Takes `share` rows at a time from `cursor`, which all threads advance, until none is left or it
; has found `enough`. `allowed` has a bit for each row. Writes a key for each row that it finds,
; which is the distance above 40 bits for the row, and returns their number.
define i64 @scan(ptr %tiles, i64 %rows, i64 %width, ptr %allowed,
                 ptr %terms, ptr %terms_end, i64 %words,
                 ptr %cursor, i64 %share,
                 i64 %k, i64 %most, ptr %tally, ptr %keys, i64 %enough) nounwind {
start:
  %distances = alloca <32 x i64>, align 64
  %finds = alloca %Finds
  %with_limit = insertvalue %Finds zeroinitializer, i64 %most, 0
  %with_tally = insertvalue %Finds %with_limit, ptr %tally, 3
  %fresh = insertvalue %Finds %with_tally, ptr %keys, 4
  store %Finds %fresh, ptr %finds
  %count_at = getelementptr %Finds, ptr %finds, i64 0, i32 2
  br label %take_share
take_share:
  %first = atomicrmw add ptr %cursor, i64 %share monotonic
  %past = add i64 %first, %share
  %end = call i64 @llvm.umin.i64(i64 %past, i64 %rows)
  %has_rows = icmp ult i64 %first, %rows
  br i1 %has_rows, label %tile, label %done
tile:
  %row = phi i64 [%first, %take_share], [%next_row, %next_tile]
  %number = lshr i64 %row, 5
  %wanted_at = getelementptr i32, ptr %allowed, i64 %number
  %wanted = load i32, ptr %wanted_at, align 1
  %is_wanted = icmp ne i32 %wanted, 0
  br i1 %is_wanted, label %measure, label %next_tile
measure:
  %limit = load i64, ptr %finds
  %words_before = mul i64 %row, %width
  %tile_at = getelementptr i64, ptr %tiles, i64 %words_before
  %near = call fastcc i32 @compare(ptr %tile_at, ptr %terms, ptr %terms_end, i64 %words,
                                   i64 %limit, ptr %distances)
  %hits = and i32 %near, %wanted
  %has_hits = icmp ne i32 %hits, 0
  br i1 %has_hits, label %hit, label %next_tile
hit:
  %left = phi i32 [%hits, %measure], [%rest, %hit]
  %lane32 = call i32 @llvm.cttz.i32(i32 %left, i1 true)
  %lane = zext i32 %lane32 to i64
  %distance_at = getelementptr i64, ptr %distances, i64 %lane
  %distance = load i64, ptr %distance_at
  %hit_row = add i64 %row, %lane
  call fastcc void @keep(ptr %finds, i64 %k, i64 %hit_row, i64 %distance)
  %below = sub i32 %left, 1
  %rest = and i32 %left, %below
  %has_rest = icmp ne i32 %rest, 0
  br i1 %has_rest, label %hit, label %next_tile
next_tile:
  %next_row = add i64 %row, 32
  %in_share = icmp ult i64 %next_row, %end
  br i1 %in_share, label %tile, label %check_room
check_room:
  %so_far = load i64, ptr %count_at
  %has_room = icmp ult i64 %so_far, %enough
  br i1 %has_room, label %take_share, label %done
done:
  %count = load i64, ptr %count_at
  ret i64 %count
}

; A row's distance is the least over the comparisons, each of which sums `words` terms.
; Stores a tile's distances, and returns a bit for each that is within the limit.
define private fastcc i32 @compare(ptr %tile_at, ptr %terms, ptr %terms_end, i64 %words,
                                   i64 %limit, ptr %distances) nounwind {
start:
  br label %comparison
comparison:
  %first = phi ptr [%terms, %start], [%last, %summed]
  %least = phi <64 x i32> [splat (i32 -1), %start], [%new_least, %summed]
  %last = getelementptr %Term, ptr %first, i64 %words
  br label %word
word:
  %term_at = phi ptr [%first, %comparison], [%next_term, %word]
  %sum = phi <32 x i64> [zeroinitializer, %comparison], [%new_sum, %word]
  %term = load %Term, ptr %term_at
  %offset = extractvalue %Term %term, 0
  %code = extractvalue %Term %term, 1
  %mask = extractvalue %Term %term, 2
  %code1 = insertelement <32 x i64> poison, i64 %code, i64 0
  %codes = shufflevector <32 x i64> %code1, <32 x i64> poison, <32 x i32> zeroinitializer
  %mask1 = insertelement <32 x i64> poison, i64 %mask, i64 0
  %masks = shufflevector <32 x i64> %mask1, <32 x i64> poison, <32 x i32> zeroinitializer
  %stored_at = getelementptr i64, ptr %tile_at, i64 %offset
  %stored = load <32 x i64>, ptr %stored_at, align 8
  %differing = xor <32 x i64> %stored, %codes
  %counted = and <32 x i64> %differing, %masks
  %ones = call <32 x i64> @llvm.ctpop.v32i64(<32 x i64> %counted)
  %new_sum = add <32 x i64> %sum, %ones
  %next_term = getelementptr %Term, ptr %term_at, i64 1
  %is_summed = icmp eq ptr %next_term, %last
  br i1 %is_summed, label %summed, label %word
summed:
  ; AVX2 and NEON have no 64-bit minimum. The upper halves are zero, so that of 32 bits serves.
  %halves = bitcast <32 x i64> %new_sum to <64 x i32>
  %new_least = call <64 x i32> @llvm.umin.v64i32(<64 x i32> %least, <64 x i32> %halves)
  %is_done = icmp eq ptr %last, %terms_end
  br i1 %is_done, label %done, label %comparison
done:
  %tile = bitcast <64 x i32> %new_least to <32 x i64>
  store <32 x i64> %tile, ptr %distances, align 64
  %limit1 = insertelement <32 x i64> poison, i64 %limit, i64 0
  %limits = shufflevector <32 x i64> %limit1, <32 x i64> poison, <32 x i32> zeroinitializer
  %is_near = icmp sle <32 x i64> %tile, %limits
  %near = bitcast <32 x i1> %is_near to i32
  ret i32 %near
}

; Notes a row, and lowers the limit as far as still leaves k rows within it.
define private fastcc void @keep(ptr %finds, i64 %k, i64 %row, i64 %distance) nounwind {
start:
  %old = load %Finds, ptr %finds
  %old_limit = extractvalue %Finds %old, 0
  %is_near = icmp ule i64 %distance, %old_limit  ; An earlier row of its tile may have lowered it.
  br i1 %is_near, label %note, label %leave
note:
  %old_kept = extractvalue %Finds %old, 1
  %old_count = extractvalue %Finds %old, 2
  %tally = extractvalue %Finds %old, 3
  %keys = extractvalue %Finds %old, 4
  %above_row = shl i64 %distance, 40
  %key = or i64 %above_row, %row
  %key_at = getelementptr i64, ptr %keys, i64 %old_count
  store i64 %key, ptr %key_at
  %bin_at = getelementptr i64, ptr %tally, i64 %distance
  %bin = load i64, ptr %bin_at
  %fuller = add i64 %bin, 1
  store i64 %fuller, ptr %bin_at
  %one_more = add i64 %old_kept, 1
  %count = add i64 %old_count, 1
  br label %lower
lower:
  %limit = phi i64 [%old_limit, %note], [%lower_limit, %lower]
  %kept = phi i64 [%one_more, %note], [%nearer, %lower]
  %edge_at = getelementptr i64, ptr %tally, i64 %limit
  %edge = load i64, ptr %edge_at
  %nearer = sub i64 %kept, %edge
  %lower_limit = sub i64 %limit, 1
  %suffice = icmp uge i64 %nearer, %k
  br i1 %suffice, label %lower, label %save
save:
  %with_limit = insertvalue %Finds %old, i64 %limit, 0
  %with_kept = insertvalue %Finds %with_limit, i64 %kept, 1
  %new = insertvalue %Finds %with_kept, i64 %count, 2
  store %Finds %new, ptr %finds
  br label %leave
leave:
  ret void
}

declare i32 @llvm.cttz.i32(i32, i1)
declare i64 @llvm.umin.i64(i64, i64)
declare <32 x i64> @llvm.ctpop.v32i64(<32 x i64>)
declare <64 x i32> @llvm.umin.v64i32(<64 x i32>, <64 x i32>)
